"""The pages that answers cite: fetching them as evidence, and reading them.

`page.FetchedPage` is the one model of a page. Coding and verification both read pages through it.
"""

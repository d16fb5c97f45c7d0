"""The only code that drives Chromium.

`lane` searches with Playwright, in a browser from `launch` or `attach`, and `assist` lets a person
search. Both lanes share `visit`, which loads and saves one page, and `settling`, which decides from
the tab's `traffic` and its `view` when the page has finished. `install`, `login` and `doctor` set
the browser up, and `viewer` shows a saved page for `citepanel debug`.
"""

"""The only code that requests an address taken from a page or an answer.

`request` makes one guarded GET. On top of it, `redirects` follows Google's opaque links, and
`pages` fetches cited pages as far as `robots` allows.
"""

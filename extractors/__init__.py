"""Pure readers of evidence: bytes in, a reading out. It is private; import from `citepanel`.

`extraction` runs a rule from `rules` and checks it with `survey`. Rules are made of the readers in
`google`, `api` and `imported`. The other modules are shared by all of these.
"""

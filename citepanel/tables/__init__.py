"""Everything that citepanel hands over as a table.

A `Table` holds data under the columns that its `TableSpec` defines, and knows the trials behind its
figures. A `DisplayTable` is the same data as people read it. Each file format has one writer, in
`spreadsheets` (CSV and xlsx), `json_lines` or `markdown`.
"""

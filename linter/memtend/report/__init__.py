"""The memory for people to read: `report`, `status`, `list`, `export`, and `diff` for a request description.

`survey` gathers the report's data, `page` renders it and `output` writes it. Others use those three, `status`,
`listing`, `export`, `diff_packages`, and `streaming` for JSON that is too long to hold.
"""

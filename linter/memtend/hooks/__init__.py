"""What harnesses and git run: `memtend hook EVENT` and `memtend merge-file`.

These run at every tool call, commit and merged file, so they do without click, and each event imports only what it
needs. Others use `main.run`, `main.merge_file` and `merge_driver.merge_files`.
"""

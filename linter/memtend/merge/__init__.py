"""Merging memory that two branches changed: git's merge driver, and `memtend resolve`.

`files.merge` merges three versions of one file. It cuts them into `pieces`, merges the `content` of each, and
leaves `clashes` for a person; all of that is pure. `resolve.resolve` does the same for a conflicted work tree.
Other packages use those two functions, `messages` to show the result, and `lines` for the three-way merge of text.
"""

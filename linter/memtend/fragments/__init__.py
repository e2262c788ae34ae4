"""Changes that were made off the default branch, each in a file of its own, and the memory that they add up to.

`format` reads and writes one fragment. `overlay.lay` applies them all, through `merging` and `rewriting` for facts
and `pages` for imported text. Readers see its result, and a review writes it to disk. Nothing here touches a file.
"""

"""What a memory is and how it reads. Pure: no disk, git or terminal, and no import from another package.

Start at `memory.Memory`, which reads a `Snapshot` into `facts`, `logs`, `policy`, `state` and `skills`.
`decay` computes tiers from it. `layout` knows every path, `footer` every field, and `errors` every expected failure.
Any package may use any name here that has no leading underscore.
"""

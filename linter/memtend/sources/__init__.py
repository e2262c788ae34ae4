"""The other memories that this one sees: those above it, those that it extends, other work trees', and the user's own.

They are only ever read. `seen.seen` gives a memory with their facts added, and `saved.summary` tells a hook cheaply
whether they have changed. Others also use `other` for the type, `inherited` and `rules` for what binds here, and
`places`, `below` and `vendored` to find the memories of a monorepo.
"""

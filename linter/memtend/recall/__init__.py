"""What an agent is served: the brief, ranked search, the facts that bear on a prompt, and one fact in full.

Others use `serve` and `show`, `fence` to mark recalled text, and `brief.compose` for a memory that is not on disk.
All scoring of facts is in `ranking`.
"""

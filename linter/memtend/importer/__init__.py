"""`memtend import`: other tools' rules, notes, decision records and skills, brought into the memory.

    sources -> readers (adrs, prose, scopes, chats) -> vetting -> planner (ledger) -> pages, facts

`decisions` says what may become a fact. Skills and other memtend memories are copied whole.

Others may use `run.run`, `run.importable`, and the forms in `sources`.
"""

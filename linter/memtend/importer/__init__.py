"""`memtend import`: other tools' rules, notes, decision records and skills, brought into the memory.

    sources -> readers (blocks, prose, adrs) -> planner (ledger) -> pages, facts; skills are copied whole

Others may use `run.run`, `run.importable`, and the forms in `sources`.
"""

"""What memtend knows of each agent harness: its settings, payloads, replies, instruction files and transcripts.

Each vendor has one module, which lists its `HARNESSES`. To add a harness, add such a module: it is found by itself.
Others use `harness` (the registry, `agent_name`, `session_id`), `events`, `tool_calls` and `settings`, never a vendor.
"""

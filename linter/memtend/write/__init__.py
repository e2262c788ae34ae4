"""Everything that changes memory: one write path, and a planner for each verb.

A command gives `writer.Writer.write` a planner. The planner edits a `draft.Draft` and touches no file; the writer
proves the draft safe, and commits it. For `add`, the planner is `facts.add`.

Others may use:
- `writer`: `Writer`, `Receipt`, `diff`, and the functions that commit files outside memory;
- the planners in `facts`, `threads`, `archive`, `finish_log`, `review` and `repairs`;
- to build a planner of their own: `draft`, `edits`, `session_log`, `quoting` and `duplicates`.
"""

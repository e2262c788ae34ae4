"""Everything that changes memory: one write path, and a planner for each verb.

A command gives `writer.Writer.write` a planner. The planner edits a `draft.Draft` and touches no file. The writer
holds a guarded change for approval (`gate`), makes a fragment of one off the default branch (`branching`), proves the
draft safe (`verify`), and commits it. For `add`, the planner is `facts.add`.

Others may use:
- `writer`: `Writer`, `Receipt`, `diff`, and the functions that commit files outside memory;
- the planners in `facts`, `mend`, `confirm`, `distinct`, `checks`, `threads`, `approval`, `archive`, `finish_log`,
  `review`, `review_all`, `fold`, `repairs` and `redact`;
- `forecast` for what a review would do, and `personal` for a preference, which is kept outside any memory;
- to build a planner of their own: `draft`, `edits`, `ids`, `reach`, `session_log`, `quoting` and `duplicates`.
"""

"""Facts against the code: what a fact claims, whether that still holds, what contradicts it, and what it forbids.

Nothing that a fact holds is ever executed, or used as a regular expression. Others use:

- for a fact's checks: `items` (the footer field), `recording` and `evidence` (taking them from its text), `drift`
  (which fail), `whereabouts` (where a name went) and `verification` (the full answer). `code` and `config_files` read
  the project;
- for rules that bind: `rules`, `rule_changes` (against a change in git), `trial` and `command_habits`;
- between facts: `contradictions`, `contradicting_pairs` and `decision_log`.
"""

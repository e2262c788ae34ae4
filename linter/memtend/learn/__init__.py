"""Propose lessons from captured work: failures with their fixes, and procedures. No model is called.

A hook turns each tool call into a record (`capture`) and appends it to the `spool`. `failures` and `procedures` mine
the records for proposals, `pending` says which still wait, and `accept` carries out the verdicts on them.

Other packages use `capture`, `spool`, `pending`, `proposal` and `accept`. Hooks also read command lines with
`roles`, and call `failures.unresolved`.
"""

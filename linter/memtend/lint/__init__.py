"""Lint: rules over a memory, or over a change between two, and the forms that their findings take.

Others use `run` to lint a work tree, the index or a range, and `monorepo` to do so for every package. `engine` chooses
and runs rules, `rule` has the types, and `outcome` and `forges` print the result. `ci`, `commit_guard` and `post_merge`
hold the checks for those moments; `manual` explains a rule. To add one, see `rules`.
"""

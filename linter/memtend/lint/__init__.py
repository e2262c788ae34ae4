"""Lint: rules over a memory, or over a change between two, and the forms that their findings take.

Others use `engine` to choose and run rules, `rule` for the types, and `outcome` to print the result. `ci`,
`commit_guard` and `post_merge` hold the checks for those moments; `manual` explains a rule. To add one, see `rules`.
"""

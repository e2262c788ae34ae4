"""Lint: rules over a memory, or over a change between two, and the forms that their findings take.

Others use `engine` to choose and run rules, `rule` for the types, and `outcome` to print the result. `git_hooks` and
`ci` hold the checks that run at those moments, and `manual` explains a rule. To add a rule, see `rules`.
"""

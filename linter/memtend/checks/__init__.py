"""Facts against the code: what a fact claims, whether that still holds, what contradicts it, and what it forbids.

Nothing that a fact holds is ever executed, or used as a regular expression.
"""

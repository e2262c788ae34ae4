"""The typed commands, in one module for each feature. Each parses its options with click, calls the feature and prints.

Others use `root.invoke` to run a command, and `root.COMMANDS` and `root.load` to list them.
"""

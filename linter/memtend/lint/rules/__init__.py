"""The rules, one module for each topic.

To add one, write a generator of findings under `@rule(...)` in the module of its topic, and give it an entry in
manual.toml. Its samples there are run as its tests.
"""

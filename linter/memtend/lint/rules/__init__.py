"""Each rule is a generator of issues, declared with its tag, level and help."""

"""What an agent is served: the brief, ranked search, and the fence around both."""

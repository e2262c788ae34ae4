"""The memory as a page for people, and a change as a request description."""

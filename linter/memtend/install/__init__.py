"""Wiring a repository up: seeds, pointers, hooks, adapters and CI jobs."""

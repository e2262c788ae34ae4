"""Planners: each turns a request into edits on a `Draft`. None of them touches the disk."""

"""The disk and git."""

"""Lessons from captured work: failures with their fixes, and procedures. No model is called."""

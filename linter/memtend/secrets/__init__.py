"""Find secrets, personal data and planted instructions, and keep them out of what is stored or shown.

Other packages use three modules:

- `scanner`: `scan` and `redact`, for credentials and personal data in a text.
- `injection`: `suspicious`, for text that tries to command the agent reading it.
- `screening`: the text of a memory's files, made safe to show.
"""

"""Bringing in other tools' rules and memory: a document is read into items, which are vetted, sifted and written."""

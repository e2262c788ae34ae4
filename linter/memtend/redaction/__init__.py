"""Find credentials, personal data and planted instructions in text."""

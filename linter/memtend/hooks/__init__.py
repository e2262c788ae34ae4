"""What git and agent harnesses run. These start on every commit and prompt, so they import little."""

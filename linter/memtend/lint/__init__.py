"""Rules over a memory, or over a change between two, and the forms that their findings take."""

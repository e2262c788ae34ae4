"""The three-way merge of memory files, by fact id and field. Pure: bytes in, bytes out."""

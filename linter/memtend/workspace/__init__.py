"""Loading, checking, planning and committing, for the doors above. Only `writing` changes anything."""

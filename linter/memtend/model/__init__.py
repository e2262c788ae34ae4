"""What a memory holds, read from a snapshot. Nothing here touches the disk, git or the clock."""

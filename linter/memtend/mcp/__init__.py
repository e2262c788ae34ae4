"""The read-only MCP server. It needs the `mcp` extra."""

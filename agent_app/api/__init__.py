"""Ways in for other programs: the HTTP API and the MCP server. Both run the tools, through `calls.py`."""

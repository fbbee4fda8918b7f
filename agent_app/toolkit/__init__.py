"""The machinery of tools: the decorator, registry and runner. The tools themselves are in `agent_app.tools`."""

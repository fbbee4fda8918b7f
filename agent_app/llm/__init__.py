"""Language models: one gateway, and a client for each provider's protocol."""

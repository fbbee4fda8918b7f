"""The ways of reaching a user: Telegram, the terminal, email and push."""

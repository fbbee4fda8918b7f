"""The ways of reaching a user: Telegram, email and the terminal."""

"""The way in: polling Telegram, the terminal, the inbox, and the commands and buttons."""

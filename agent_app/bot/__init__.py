"""The way in from chat: polling Telegram, the terminal, the inbox, and the commands and buttons."""

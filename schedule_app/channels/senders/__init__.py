"""The channels beside the chat. Every file here is found by itself."""

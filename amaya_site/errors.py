"""Errors whose message is written for the person (or model) who caused them."""


class AmayaError(Exception):
    """Safe to show as it is: it names the cause and holds no secret."""


class InvalidInput(AmayaError):
    """The request cannot be right, whatever is stored."""


class NotFound(AmayaError):
    """The request names something that does not exist."""


class Conflict(AmayaError):
    """The request was sound, but what is stored has moved on."""


class StorageError(AmayaError):
    """A database file is missing, damaged or cannot be written."""

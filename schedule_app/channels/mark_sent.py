"""Notes that a message went out, even when the database refuses at first."""

import logging
import time
from collections.abc import Callable

from django.db import DatabaseError

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 60


def record_persistently(record: Callable[[], None]) -> None:
    """Waits out a locked file or a full disk to note that a send arrived. Without the note it would be sent again."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return record()
        except DatabaseError as error:
            if time.monotonic() > deadline:
                raise
            logger.warning("Cannot yet record a send: %s", error)
            time.sleep(1)

import logging
import threading
import time
from collections.abc import Callable

from django.db import connections

from amaya_site.accounts.idle_connections import SETTLE_SECONDS, idle_connections

logger = logging.getLogger(__name__)

# Held while a large part of Amaya is imported. Two threads that enter a package by different modules
# can each be handed the other's half-made module, and both then fail.
loading = threading.RLock()


def keep_running(name: str, step: Callable[[], object], *, pause_seconds: float) -> None:
    """Calls `step` for ever on a background thread, whatever it raises."""

    def loop() -> None:
        while True:
            try:
                step()
            except Exception:
                logger.exception("The %s thread failed, and will try again", name)
                connections.close_all()
            time.sleep(pause_seconds)

    threading.Thread(target=loop, name=name, daemon=True).start()


def keep_connections(most: int) -> None:
    """Has this process reuse users' connections. It must not fork afterwards."""
    idle_connections.most = most
    keep_running("connections", idle_connections.tend, pause_seconds=SETTLE_SECONDS)

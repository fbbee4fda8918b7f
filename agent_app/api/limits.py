"""How much and how often other programs may call."""

import math
import threading
from collections import defaultdict, deque
from datetime import datetime, timedelta

from django.conf import settings

from amaya_site.accounts.scope import current_user

MAX_BODY_BYTES = 1_000_000
MAX_KEY_CHARS = 255
_WINDOW = timedelta(minutes=1)

_calls: defaultdict[str, deque[datetime]] = defaultdict(deque)
_lock = threading.Lock()


def seconds_until_allowed(now: datetime) -> int:
    """0 lets the call through, and counts it. A user's tokens share one allowance."""
    with _lock:
        recent = _calls[current_user().pk]
        while recent and abs(now - recent[0]) >= _WINDOW:  # Either way, since the clock may be set back.
            recent.popleft()
        if len(recent) >= settings.MAX_MESSAGES_PER_MINUTE:
            return math.ceil((recent[0] + _WINDOW - now).total_seconds())
        recent.append(now)
        return 0

"""How a provider has fared lately, so that people do not wait for one that is down."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from agent_app.llm.failures import Cause

FAILURES_BEFORE_REST = 3
TIMEOUTS_BEFORE_SKIPPING = 2
FIRST_REST = timedelta(seconds=30)
LONGEST_REST = timedelta(minutes=5)


@dataclass
class CircuitBreaker:
    """Unlocked: a race between threads can only miscount by one."""

    failures: int = 0
    timeouts: int = 0
    rest: timedelta = timedelta()
    rests_until: datetime | None = None

    def is_resting(self, now: datetime) -> bool:
        """A resting provider is asked last."""
        return self.rests_until is not None and now < self.rests_until

    def is_skipped(self, now: datetime) -> bool:
        """One that hangs is not asked at all. One that fails at once costs nobody anything to try."""
        return self.is_resting(now) and self.timeouts >= TIMEOUTS_BEFORE_SKIPPING

    def note_success(self) -> None:
        self.failures, self.timeouts, self.rest, self.rests_until = 0, 0, timedelta(), None

    def note_failure(self, cause: Cause, now: datetime) -> None:
        if cause is Cause.REFUSED:  # The fault lies with that one request.
            return
        self.failures += 1
        self.timeouts = self.timeouts + 1 if cause is Cause.TIMEOUT else 0
        lasting = cause in (Cause.TIMEOUT, Cause.NO_CREDIT, Cause.BAD_KEY, Cause.REGION)
        if lasting or self.failures >= FAILURES_BEFORE_REST:
            if not self.is_resting(now):
                self.rest = min(max(self.rest * 2, FIRST_REST), LONGEST_REST)
            self.rests_until = now + self.rest

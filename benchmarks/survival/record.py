"""Everything that the audit reads. It is saved as JSON, so a run can be audited again without being run again."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

# The first number is its owner's chat. One that a subject line cut short would read as another title.
TITLE = re.compile(r"(?:item|api|dose|nag|snooze|watched|alarm|phone|shared)_(\d+)_\d+(?![\d…])")
TELL_CONTACTS_AFTER_MINUTES = 5
CHAT, CONTACT, EMAIL_CONTACT = "telegram", "contact", "contact by email"
CONTACTS = (CONTACT, EMAIL_CONTACT)
DONE, SKIP, SNOOZE, GOT_IT = "☑️ Done", "Skip", "Snooze 10 min", "✅ Got it"
SEEN = "Acknowledged in Pushover"
ALERT, ALL_CLEAR = "has not confirmed", "All clear"


def titles_in(text: str) -> set[str]:
    return {title[0] for title in TITLE.finditer(text)}


def key_in(params: dict[str, Any]) -> str:
    """From the buttons that a Telegram message was sent with, which later edits and its removal leave alone."""
    found = re.search(r"answer:(\w{26})", str(params.get("reply_markup")))
    return found[1] if found else ""


def kind_of(title: str) -> str:
    return title.partition("_")[0]


@dataclass(frozen=True)
class Arrival:
    """A message that a loopback server took."""

    channel: str
    owner: int
    text: str
    at: float
    key: str = ""  # The send that it names, in its buttons, links or Message-ID. Only reminders have one.
    was_cut_off: bool = False  # The server hung up without saying that it had taken it.
    clock_was_ahead: bool = False


@dataclass(frozen=True)
class Attempt:
    """One try at a send, as the process that made it reported at the time."""

    key: str  # As in `Arrival`. For a message to a contact, its text.
    ending: str = "sent"  # Or "failed" or "timed out". Empty if the process died before it had stored the result.
    process: int = 0
    began: float = 0  # On the monotonic clock.
    contact: str = CONTACT  # For a message to a contact, how they are reached.


@dataclass(frozen=True)
class Send:
    """What Amaya has stored about one step on one channel, and each try at it."""

    step: int
    channel: str
    state: str
    attempts: list[Attempt]
    had_trouble: bool = False


@dataclass(frozen=True)
class Ring:
    """One climb of a ladder. A snooze, a nag and each dose begin another."""

    title: str
    priority: str
    sends: list[Send]
    outcome: str  # Its occurrence's, or how a plain reminder ended.
    occurrence: str = ""
    snoozed_until: float | None = None


@dataclass(frozen=True)
class Emergency:
    """A message that Pushover took, and repeats until it is acknowledged or cancelled."""

    key: str
    was_cancelled: bool = False
    was_acknowledged: bool = False
    was_reported: bool = False  # A poll was told that it had been acknowledged.
    stored_at: float | None = None  # When Amaya had stored that, on the monotonic clock.


@dataclass
class Press:
    title: str
    key: str
    label: str
    at: float
    fetched: float | None = None  # By when Amaya had confirmed it to Telegram, on the monotonic clock.


@dataclass
class Call:
    """A request to the HTTP API, which was sent again and again under one Idempotency-Key."""

    title: str
    answers: list[str] = field(default_factory=list)  # The body of each 200.
    failures: int = 0


@dataclass(frozen=True)
class Synced:
    """A to-do in a calendar that is synced both ways. `here` and `there` say of each copy whether it is done."""

    title: str
    here: list[bool]
    there: list[bool]
    was_ticked: bool = False  # On the phone.


@dataclass
class Record:
    due: dict[str, list[float]]  # For each title, the earliest that each of its rings may come.
    arrivals: list[Arrival]
    rings: list[Ring]  # In the order that they began.
    presses: list[Press] = field(default_factory=list)
    contact_attempts: list[Attempt] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    synced: list[Synced] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    killed: set[int] = field(default_factory=set)  # The processes that the run killed, with their children.
    clock_behind: list[tuple[float, float]] = field(default_factory=list)
    extras: dict[int, set[str]] = field(default_factory=dict)  # By owner: their channels beyond those that all have.
    emergencies: list[Emergency] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        (folder / "record.json").write_bytes(TypeAdapter(Record).dump_json(self))

    @staticmethod
    def load(folder: Path) -> "Record":
        return TypeAdapter(Record).validate_json((folder / "record.json").read_bytes())

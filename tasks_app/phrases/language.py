"""What the parser needs to know of a language, besides its rules: the small words around a time."""

from dataclasses import dataclass

from tasks_app.phrases.rules import Rule


@dataclass(frozen=True)
class Wording:
    """Each field is a pattern over folded text. Both languages' patterns are tried on every sentence."""

    # Around a time phrase.
    glue: str  # Between two words of one phrase.
    lead_in: str  # Before a phrase, and dropped from the title with it.
    date_lead_in: str  # Likewise, but only before a date: "on Friday", as against "turn it on at five".
    tail: str  # After a phrase, likewise.
    since: str  # Before the first day of a repeat.
    since_after: str  # After it.
    until: str  # Before the end of a range or repeat.
    also: str  # Before a second time of day.
    rival: str  # Before a time that competes with an earlier one: "or", "no, wait".
    possessive: str  # After a time that describes a thing: "Friday's meeting".
    topic: str  # Before one: "about the Friday meeting".
    # What the sentence is for.
    request: str  # "Remind me".
    request_link: str  # The "to" of "remind me at nine to…".
    alarm: str  # A request that needs no other title.
    call_off: str  # Cancels, moves or asks about a reminder.
    chat: str  # A question, a denial, a doubt or a tale.
    due_before: str  # Opens a phrase that is a deadline.
    due_after: str  # Closes one.
    duty: str  # Makes a deadline of any time in the sentence.
    event: str
    remark: str  # Opens the words after a time when they are no instruction: "at five it gets dark".
    put_off: str  # "Snooze".
    put_off_filler: str  # What may go with that, and names no other thing: "it", "until".
    # Trimmed from the title.
    opening: str
    closing: str


@dataclass(frozen=True)
class Language:
    script: str  # A pattern; the rules are skipped for a sentence without it.
    rules: list[Rule]
    wording: Wording

"""The reasons for declining. A wrong time is far worse than a question."""

from datetime import date

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput


class Unsure(InvalidInput):
    """The sentence holds a time that cannot be read with confidence."""


class NotUnderstood(Unsure):
    def __init__(self, words: str) -> None:
        super().__init__(_("I'm not sure what time “%(words)s” means.") % {"words": words})


class Impossible(Unsure):
    def __init__(self) -> None:
        super().__init__(_("There is no such date or time."))


class WrongWeekday(Unsure):
    def __init__(self) -> None:
        super().__init__(_("That date does not fall on that day of the week."))


class SeveralTimes(Unsure):
    def __init__(self) -> None:
        super().__init__(_("I see more than one time there. Please give me one at a time."))


class NeedsDay(Unsure):
    def __init__(self) -> None:
        super().__init__(_("Which day do you mean?"))


class NeedsHour(Unsure):
    def __init__(self) -> None:
        super().__init__(_("What time of day do you mean?"))


class UnknownZone(Unsure):
    def __init__(self) -> None:
        super().__init__(_("I can't follow that time zone. Please give the time in your own."))


class UnknownRepeat(Unsure):
    def __init__(self) -> None:
        super().__init__(_("I'm not sure how that should repeat."))


class Passed(Unsure):
    def __init__(self, at: date) -> None:
        super().__init__(_("That time is already in the past."))
        self.at = at

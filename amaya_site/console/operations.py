"""Things to do to a row. Each is a button on the row's page, and a bulk action in the list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.console.display import Words, row_name
from amaya_site.console.pages import call_service
from amaya_site.errors import AmayaError, Conflict
from amaya_site.rewording import reworded

_MOST_REFUSALS_SHOWN = 3
_MOST_NAMED = 3


@dataclass(frozen=True)
class Operation:
    name: str
    label: Words
    run: Callable[[Any, datetime], object]  # Takes the row and the present time, and calls a service.
    applies_to: Callable[[Any], bool] = lambda row: True
    icon: str = ""  # Without one it is a bulk action only.
    tells_outcome: bool = False  # `run` returns a sentence, which is shown in place of the count of rows done.
    aim: Callable[[Any], str] = lambda row: ""  # Which part of the row it would act on now, such as an occurrence.

    def perform(self, request: HttpRequest, rows: Iterable[Any]) -> None:
        """Each row has a transaction of its own, so a long selection never holds up the user's reminders."""
        outcomes, aims, refused = [], [], []
        for row in rows:
            try:
                aim = self.aim(row) if self.applies_to(row) else ""
                outcomes.append(self._run_on(request, row, aim))
                aims += [f"{row_name(row)}, {aim}"] if aim else []
            except AmayaError as error:
                refused.append(str(error))
        if self.tells_outcome:
            for sentence in dict.fromkeys(map(str, outcomes)):
                messages.success(request, reworded(sentence))
        elif outcomes:
            count = _("%(action)s: %(count)d done.") % {"action": self.label, "count": len(outcomes)}
            messages.success(request, f"{count} {'; '.join(aims[:_MOST_NAMED])}".strip())
        for refusal in refused[:_MOST_REFUSALS_SHOWN]:
            messages.warning(request, refusal)
        if (others := len(refused) - _MOST_REFUSALS_SHOWN) > 0:
            messages.warning(request, _("%(count)d more were left as they were.") % {"count": others})

    def _run_on(self, request: HttpRequest, row: Any, aim: str) -> object:
        if not self.applies_to(row):
            names = {"action": self.label, "name": row_name(row)}
            raise Conflict(_("“%(action)s” does not apply to “%(name)s” now.") % names)
        if (shown := request.POST.get("aim", aim)) != aim:
            raise Conflict(_("%(when)s has been dealt with already, so nothing was done.") % {"when": shown})
        return call_service(request, lambda: self.run(row, timezone.now()))

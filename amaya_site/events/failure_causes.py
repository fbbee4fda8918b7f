"""Why something failed, in the reader's language and with what to do. A send's is stored in English, as in the log."""

import re

from django.utils.translation import gettext_lazy as _

from amaya_site.rewording import reworded

_CAUSES = {
    r"(?P<name>.+) is not set up": _("%(name)s is not set up. Run doctor to see what it needs."),
    r"Email failed: (?P<answer>.*)": _("The email was not sent (%(answer)s). Check the address and EMAIL_URL."),
    r"(?P<name>[^:]+) is unreachable: (?P<answer>.*)": _(
        "%(name)s could not be reached (%(answer)s). Check the network."
    ),
    r"(?P<name>[^:]+) (refused:|answered) (?P<answer>.+)": _(
        "%(name)s refused it (%(answer)s). Send /test in chat to try every channel."
    ),
    r"Something other than (?P<name>.+) answered": _("Something other than %(name)s answered. Check its address."),
    r"Telegram (asks|has asked) for a pause.*": _("Telegram asked Amaya to slow down. Amaya waits and tries again."),
    r"Another program or a webhook is using .*": _("Another program is using this bot's token. Stop that program."),
    r"The service behind the Apprise address .*": _("The service refused it or did not answer. Check its address."),
    r"The terminal is gone: .*": _("The terminal chat was closed."),
    r"Internal error: (?P<answer>.*)": _("Something went wrong inside Amaya (%(answer)s). The log has the details."),
}


def cause_in_words(cause: str) -> str:
    for pattern, words in _CAUSES.items():
        if found := re.fullmatch(pattern, cause, re.DOTALL):
            return str(words) % found.groupdict()
    return reworded(cause)

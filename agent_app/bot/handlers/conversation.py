"""/stop, /new and /usage, and the buttons that a turn puts in the chat."""

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.settings import settings_apply
from agent_app.bot.registry import Request, button, command
from agent_app.conversation import quick_replies
from agent_app.conversation.guards import approvals, unmet_requests
from agent_app.conversation.turn_store import conversation_restart, entries_abandon
from agent_app.llm.usage import Usage, purpose_in_words, usage_by_day, usage_by_purpose
from agent_app.models import InboxEntry
from amaya_site.text import when_text
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import bold, escape


@command("stop", gettext_lazy("Stop what I am working on"), order=80, takes_text=False)
def stop_command(request: Request, text: str) -> Outgoing:
    own = InboxEntry.objects.get(external_id=request.incoming.external_id)
    earlier = InboxEntry.objects.filter(lane=InboxEntry.Lane.TURN, pk__lt=own.pk)
    if entries_abandon(earlier, reason="The user stopped this turn.", now=request.now):
        return Outgoing.plain(_("⏹ Stopped. Only what has a receipt was done."))
    return Outgoing.plain(_("I was not working on an answer, so there is nothing to stop."))


@command("new", gettext_lazy("Start a new conversation"), order=81, takes_text=False)
def new_command(request: Request, text: str) -> Outgoing:
    conversation_restart(now=request.now)
    return Outgoing.plain(_("🆕 A fresh start. Your tasks, reminders and memories stay as they are."))


@command("usage", gettext_lazy("See how much of the model you have used"), order=92, takes_text=False)
def usage_command(request: Request, text: str) -> Outgoing:
    (_today, used), *earlier = usage_by_day(now=request.now).items()
    lines = [bold(_usage_line(_("Today"), used))]
    for purpose, usage in usage_by_purpose(now=request.now).items():
        lines.append(escape(f"• {_usage_line(purpose_in_words(purpose), usage)}"))
    if limit := settings.DAILY_TOKEN_LIMIT:
        amounts = {"left": f"{max(0, limit - used.tokens):,}", "limit": f"{limit:,}"}
        lines.append(escape(_("%(left)s of today's %(limit)s tokens are left.") % amounts))
    days = [escape(_usage_line(when_text(day), usage)) for day, usage in earlier if usage.calls]
    return Outgoing("\n".join([*lines, "", *days]).strip())


def _usage_line(label: object, usage: Usage) -> str:
    values = {"label": label, "tokens": f"{usage.tokens:,}", "calls": usage.calls}
    return _("%(label)s: %(tokens)s tokens, calls: %(calls)d") % values


@button(quick_replies.BUTTON)
def choose_answer(request: Request, turn_id: str, number: str) -> None:
    quick_replies.choice_make(turn_id, number, channel=request.incoming.channel, now=request.now)


@button(unmet_requests.BUTTON)
def set_overlooked(request: Request, entry_id: str) -> None:
    unmet_requests.overlooked_set(entry_id, now=request.now)
    request.remove_message()


@button("approve")
def approve(request: Request, turn_id: str, shown: str) -> None:
    approvals.held_calls_approve(request, turn_id, shown=shown)


@button("decline")
def decline(request: Request, turn_id: str) -> None:
    approvals.held_calls_decline(request, turn_id)


@button("place")
def choose_place(request: Request, latitude: str, longitude: str, zone: str) -> None:
    place = {"city": "", "latitude": latitude, "longitude": longitude}  # A city's name would outrank the point.
    settings_apply(request, place | ({"timezone": zone} if zone else {}))
    request.remove_message()

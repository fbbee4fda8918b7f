"""/online: the health of the queue, polling, the model and email."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, command
from agent_app.llm import gateway
from amaya_site import health
from amaya_site.accounts.scope import current_user
from amaya_site.jobs.status import jobs_waiting, queue_is_alive
from amaya_site.runtime.instance import runbot_is_running
from amaya_site.text import shorten
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.reminders.selectors import reminders_in_trouble
from schedule_app.rings.pending import pending_reminders
from schedule_app.rings.selectors import faulty_tasks


@command("online", gettext_lazy("Check that everything is working"), order=91, takes_text=False)
def online_command(request: Request, text: str) -> Outgoing:
    now, started = request.now, health.latest("started")
    queue = _("%(count)s jobs waiting") % {"count": sum(jobs_waiting().values())}
    facts = {
        _("Uptime"): _duration(now - started.at) if started and runbot_is_running() else _("⚠️ runbot is not running"),
        _("Queue"): f"✅ {queue}" if queue_is_alive(now) else f"⚠️ {_('stalled')}, {queue}",
        _("Last poll"): _state("polling", now, is_set_up=bool(settings.TELEGRAM_BOT_TOKEN)),
        _("Model"): _state("model", now, is_set_up=gateway.model_is_configured()),
        _("Email"): _state("email", now, is_set_up=bool(settings.EMAIL_HOST and current_user().email)),
        _("Your open reminders"): len(pending_reminders(now)),
        _("Your undelivered reminders"): reminders_in_trouble().count(),
    }
    if faulty := [shorten(task.title, 60) for task in faulty_tasks()[:10]]:
        facts[_("⚠️ Tasks that cannot ring")] = ", ".join(faulty)
    return Outgoing(
        "\n".join([bold(_("Amaya is online")), *(escape(f"{name}: {fact}") for name, fact in facts.items())])
    )


def _state(part: health.Part, now: datetime, *, is_set_up: bool) -> str:
    report = health.latest(part)
    if not is_set_up or report is None:
        return _("not used yet") if is_set_up else _("not set up")
    ago = _("%(duration)s ago") % {"duration": _duration(now - report.at)}
    if report.ok:
        return f"✅ {ago}"
    # The cause may name another user's address or the owner's accounts.
    return f"⚠️ {_('failed')} {ago} {report.detail if current_user().is_owner else ''}".strip()


def _duration(span: timedelta) -> str:
    minutes, seconds = divmod(max(0, int(span.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = {"days": days, "hours": hours, "minutes": minutes, "seconds": seconds}
    if days:
        return _("%(days)s d %(hours)s h") % parts
    if hours:
        return _("%(hours)s h %(minutes)s min") % parts
    return _("%(minutes)s min") % parts if minutes else _("%(seconds)s s") % parts

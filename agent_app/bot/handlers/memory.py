"""/memory: what Amaya knows, with a Forget button for each fact."""

from datetime import datetime

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.paging import PAGE_SIZE, closable, paginate
from agent_app.memory.actions.forgetting import forget_mentions, forget_with_receipt, forgetting_get, traces_left
from agent_app.memory.facts import fact_get
from agent_app.memory.layers import highlights
from agent_app.memory.mentions import mentions_key
from agent_app.memory.models import PERSONAL, Fact, Summary, Tidying
from agent_app.memory.search.recall import memory_search
from agent_app.memory.tidying import tidying_latest, tidying_undo
from agent_app.memory.working import CONTEXT, CONVERSATION, PLAN, WorkingMemory
from agent_app.models import Receipt
from amaya_site.errors import NotFound
from amaya_site.text import one_line, shorten, when_text
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, italic

LINE_CHARS = 300
SUMMARIES_SHOWN = 3
FORGET_BUTTONS_A_ROW = 4


@command("memory", gettext_lazy("What I remember"), order=50, atomic=False)
def memory_command(request: Request, text: str) -> Outgoing:
    return _search(text, request.now) if text.strip() else _facts_page("1", request.now)


@button("memory")
def turn_page(request: Request, number: str) -> None:
    request.turn_to(_facts_page(number, request.now))


@button("forget")
def forget(request: Request, fact_id: str, number: str) -> str:
    forget_with_receipt(request, fact_get(fact_id))
    request.turn_to(_facts_page(number, request.now))
    return _("🧹 Forgotten")


@button("mentions")
def _show_mentions(request: Request, receipt_id: str) -> None:
    outbox.post(_mentions_page(forgetting_get(receipt_id), "1", request.now))


@button("mentions_page")
def _turn_mentions_page(request: Request, receipt_id: str, number: str) -> None:
    request.redraw(_mentions_page(forgetting_get(receipt_id), number, request.now))


@button("unmention")
def _remove_mentions(request: Request, receipt_id: str, number: str, key: str) -> None:
    """`key` is of one mention, or of all that the page showed."""
    receipt = forgetting_get(receipt_id)
    page = paginate(traces_left(receipt, request.now).mentions, number, button="")[0]
    keys = [mention.key for mention in page] if key == mentions_key([*page]) else [key]
    forget_mentions(request, receipt, keys)
    request.redraw(_mentions_page(receipt, number, request.now))


@button("memory_notes")
def show_notes(request: Request) -> None:
    latest_summaries = Summary.objects.order_by("-at_utc")[:SUMMARIES_SHOWN]
    parts = {
        _("Plans"): WorkingMemory().excerpt(PLAN),
        _("What you are working on"): WorkingMemory().excerpt(CONTEXT),
        _("Marked as important"): "\n".join(f"📌 {highlight.text}" for highlight in highlights()),
        _("Our earlier conversation"): WorkingMemory().excerpt(CONVERSATION),
        _("Latest summaries"): "\n".join(_dated(summary.at_utc, summary.text) for summary in latest_summaries),
    }
    shown = "\n\n".join(f"{bold(heading)}\n{escape(text)}" for heading, text in parts.items() if text)
    request.turn_to(Outgoing(shown or escape(_("I have no notes yet.")), [[_facts_button()]]))


@button("tidying")
def show_tidying(request: Request) -> None:
    if (tidying := tidying_latest()) is None:
        raise NotFound(_("There is nothing to undo."))
    heading = bold(_("Tidied on %(when)s") % {"when": when_text(tidying.at_utc)})
    buttons = [Button(_("↩️ Undo"), f"untidy:{tidying.pk}"), _facts_button()]
    request.turn_to(Outgoing(f"{heading}\n{tidying.html}", [buttons]))


@button("untidy")
def undo_tidying(request: Request, tidying_id: str) -> str:
    if (tidying := Tidying.objects.filter(pk=tidying_id).first()) is None:
        raise NotFound(_("There is nothing to undo."))
    outcome = tidying_undo(tidying=tidying, now=request.now)
    request.turn_to(_facts_page("1", request.now))
    return outcome


def _facts_page(number: str, now: datetime) -> Outgoing:
    order = (F("valid_until_utc").desc(nulls_first=True), "-is_standing", "-created_at_utc", "-pk")
    page, arrows = paginate(Fact.objects.filter(scope=PERSONAL).order_by(*order), number, button="memory")
    numbered = dict(enumerate(page, start=page.start_index()))
    lines = [_fact_line(position, fact, now) for position, fact in numbered.items()]
    lines = lines or [escape(_("Nothing yet. Tell me something worth keeping, such as “I am allergic to peanuts”."))]
    others = [Button(_("📝 Notes"), "memory_notes")]
    others += [Button(_("🌙 Last tidying"), "tidying")] if tidying_latest() else []
    rows = [*_forget_rows(numbered, page.number), arrows, others]
    return Outgoing("\n".join([bold(_("What I remember")), *lines]), [row for row in rows if row])


def _mentions_page(receipt: Receipt, number: str, now: datetime) -> Outgoing:
    if not (mentions := traces_left(receipt, now).mentions):
        return closable(Outgoing.plain(_("I find it in no other note.")))
    page, arrows = paginate(mentions, number, button=f"mentions_page:{receipt.pk}")
    numbered = dict(enumerate(page, start=page.start_index()))
    lines = [_("These may hold it too, and I have kept them. Remove any?")]
    lines += [f"{n}. {mention.line}" for n, mention in numbered.items()]
    remove, label = f"unmention:{receipt.pk}:{page.number}", _("Remove %(number)s")
    each = [Button(label % {"number": n}, f"{remove}:{mention.key}") for n, mention in numbered.items()]
    last = [Button(_("Remove all of these"), f"{remove}:{mentions_key([*page])}"), Button(_("Keep the rest"), "close")]
    return Outgoing.plain("\n".join(lines), [row for row in (*_in_rows(each), arrows, last) if row])


def _search(query: str, now: datetime) -> Outgoing:
    found = dict(enumerate(memory_search(query, now=now, limit=PAGE_SIZE), start=1))
    facts = {position: memory.source for position, memory in found.items() if isinstance(memory.source, Fact)}
    lines = [
        _fact_line(n, facts[n], now) if n in facts else escape(f"{n}. {_dated(memory.at, memory.text)}")
        for n, memory in found.items()
    ]
    return Outgoing("\n".join(lines) or escape(_("I remember nothing about that.")), _forget_rows(facts, 1))


def _fact_line(position: int, fact: Fact, now: datetime) -> str:
    since = when_text(timezone.localdate(fact.valid_from_utc))
    text = escape(shorten(fact.text, LINE_CHARS))
    if fact.valid_until_utc is None:
        return f"{position}. {'⭐ ' * fact.is_standing}{text} · {italic(_('since %(day)s') % {'day': since})}"
    held = italic(f"{since} – {when_text(timezone.localdate(fact.valid_until_utc))}")
    return f"{position}. {'🕰 ' * (fact.valid_until_utc <= now)}{text} · {held}"


def _dated(at: datetime, text: str) -> str:
    return f"{timezone.localdate(at)} {shorten(one_line(text), LINE_CHARS)}"


def _forget_rows(facts: dict[int, Fact], page_number: int) -> list[list[Button]]:
    label = _("Forget %(number)s")
    buttons = [Button(label % {"number": n}, f"forget:{fact.pk}:{page_number}") for n, fact in facts.items()]
    return _in_rows(buttons)


def _in_rows(buttons: list[Button]) -> list[list[Button]]:
    return [buttons[start : start + FORGET_BUTTONS_A_ROW] for start in range(0, len(buttons), FORGET_BUTTONS_A_ROW)]


def _facts_button() -> Button:
    return Button(_("🧠 Facts"), "memory:1")

"""What was said and which tools were called, read-only."""

import json
import re
from typing import Any

from django.core.paginator import Paginator
from django.utils.translation import gettext_lazy as _

from agent_app.models import ConversationMessage
from amaya_site.console.display import verbatim
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page
from amaya_site.console.site import site
from amaya_site.text import one_line
from tasks_app.selectors import MAX_SEARCH_TERMS

MESSAGES_PER_PAGE = 60
# What Amaya's code adds to a message for the model. The user's own words cannot hold these markers.
_NOT_SAID = re.compile(r"\[BEGIN DATA: .*?\[END DATA\]|\[SYSTEM NOTE\][^\n]*", re.DOTALL)


def _decoded(text: str) -> Any:
    """A model's arguments need not be valid JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _shown(message: ConversationMessage) -> dict[str, Any]:
    shown = {"row": message, "calls": [(call["name"], verbatim(_decoded(call["arguments"]))) for call in message.calls]}
    shown["text"] = message.content
    if message.role == ConversationMessage.Role.USER:
        shown |= {"text": _NOT_SAID.sub("", message.content).strip(), "notes": _NOT_SAID.findall(message.content)}
    if message.role == ConversationMessage.Role.TOOL:
        result = _decoded(message.content)
        shown |= {"result": verbatim(result), "failed": isinstance(result, dict) and result.get("ok") is False}
    return shown


@site.page
class ConversationPage(Page):
    route, name, title = "conversation/", "conversation", _("Conversation")
    menu = Menu(Section.ASSISTANT, 10, "forum")
    template_name = "admin/agent_app/conversation.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        asked = self.request.GET
        query, turn_id = one_line(asked.get("q", ""))[:200], one_line(asked.get("turn", ""))
        rows = ConversationMessage.objects.defer("replay").order_by("-at_utc", "-pk")
        for term in query.split()[:MAX_SEARCH_TERMS]:
            rows = rows.filter(content__icontains=term)
        page = Paginator(rows.filter(turn=turn_id) if turn_id else rows, MESSAGES_PER_PAGE).get_page(asked.get("page"))
        turns: dict[str, list[dict[str, Any]]] = {}
        for message in page:  # The latest turn comes first, and each reads downwards.
            turns.setdefault(message.turn_id, []).insert(0, _shown(message))
        return super().get_context_data(query=query, page=page, turns=turns, **context)

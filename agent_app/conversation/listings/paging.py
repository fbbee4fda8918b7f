"""Adds Close and paging to a listing."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from django.core.paginator import Page, Paginator

from agent_app.actions.receipts import close_button
from amaya_site.text import with_near_days
from schedule_app.channels.base import Button, Outgoing

PAGE_SIZE = 8


def closable(message: Outgoing) -> Outgoing:
    return replace(message, html=with_near_days(message.html), buttons=[*message.buttons, [close_button()]])


def paginate(rows: Any, number: str, *, button: str) -> tuple[Page[Any], list[Button]]:
    """The nearest page that exists, and arrows whose data is `button:page`."""
    page = Paginator(rows, PAGE_SIZE).get_page(number)
    arrows = [(page.has_previous(), "◀", page.number - 1), (page.has_next(), "▶", page.number + 1)]
    return page, [Button(arrow, f"{button}:{target}") for exists, arrow, target in arrows if exists]

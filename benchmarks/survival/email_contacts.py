"""Contacts who have only an email address: they are invited, and agree on the page that the mail links to."""

import re
from datetime import UTC, datetime
from typing import Any

import httpx
from django.test import override_settings

from benchmarks.survival.evidence import CONTACTS_FROM
from benchmarks.survival.record import EMAIL_CONTACT, Arrival
from tests.support.runbot import until


def invite(user: Any, *, public_url: str) -> None:
    from amaya_site.accounts.scope import user_scope
    from schedule_app.contacts.services import contact_invite

    address = f"{user.telegram_user_id + CONTACTS_FROM}@example.com"
    with user_scope(user), override_settings(PUBLIC_URL=public_url):
        contact_invite(name="Brother", email=address, now=datetime.now(UTC))


def agree(inbox: list[Arrival], owner: int) -> None:
    mail = until(lambda: next((one for one in inbox if (one.channel, one.owner) == (EMAIL_CONTACT, owner)), None))
    link = re.findall(r"http://\S+/contact/\S+", mail.text)[0]
    with httpx.Client(timeout=60, transport=httpx.HTTPTransport(retries=8)) as browser:  # The site may be starting.
        assert "I agree" in browser.get(link).text
        assert "You are their trusted contact" in browser.post(link).text

"""Amaya speaks the language that the user last spoke, unless they have chosen one."""

import re
from datetime import datetime

from amaya_site.accounts.models import Language
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.services import settings_update
from amaya_site.text import has_chinese

_ENGLISH_SENTENCE = re.compile(r"[A-Za-z']+[ ,]+[A-Za-z']+[ ,]+[A-Za-z']+")


def language_follow(text: str, *, now: datetime) -> None:
    user = current_user()
    language = Language.CHINESE if has_chinese(text) else Language.ENGLISH if _ENGLISH_SENTENCE.search(text) else None
    if language and language != user.language and not user.language_is_fixed:
        settings_update(changes={"language": language}, now=now)

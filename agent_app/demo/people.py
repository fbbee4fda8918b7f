from datetime import datetime

from django.conf import settings

from agent_app.demo.conversation import memories_create, talk_create, usage_create
from agent_app.demo.project import project_create
from agent_app.demo.reminders import reminders_create
from agent_app.demo.tasks import tasks_create
from amaya_site.accounts.models import Language, User
from amaya_site.accounts.scope import user_atomic, user_scope
from amaya_site.accounts.services import terminal_language, user_create
from amaya_site.errors import Conflict

_PEOPLE = {Language.ENGLISH: ("Ada", "Europe/London"), Language.CHINESE: ("小林", "Asia/Shanghai")}
_NEVER_WRITES_FIRST = dict.fromkeys(["morning_time", "follow_up_time", "nudge_time", "evening_time"], "off")


def demo_create(*, now: datetime) -> list[User]:
    """One user for each language, with the terminal's as the owner. It refuses a folder that anybody uses."""
    if User.objects.exists():
        raise Conflict(f"{settings.DATA_DIR} already has users. Run demo without --fill, which leaves it alone.")
    users = []
    for language in sorted(_PEOPLE, key=lambda language: language != terminal_language()):
        name, zone = _PEOPLE[language]
        users.append(user_create(name=name, timezone=zone, language=language, **_NEVER_WRITES_FIRST))
        with user_scope(users[-1], actor="bot"), user_atomic():
            for create in (tasks_create, reminders_create, talk_create, memories_create, usage_create, project_create):
                create(now)
    return users

"""Tasks that cannot be expanded, and so do not ring."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import DatabaseError
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope
from amaya_site.errors import StorageError
from schedule_app.rings.selectors import faulty_tasks

# A file that cannot be read has been reported by the check of the databases.
_UNREADABLE = (DatabaseError, StorageError, OSError)


def check_tasks() -> Iterator[Finding]:
    findings: list[Finding] = []
    with suppress(*_UNREADABLE):
        for user in User.objects.all():
            with suppress(*_UNREADABLE), user_scope(user):
                findings += (_finding(user, *fault) for fault in faulty_tasks().values_list("pk", "cursor__fault"))
    yield from findings


def _finding(user: User, task_id: str, cause: str) -> Finding:
    fix = _("Check its times and rule in the admin, and save it: %(address)s")
    address = f"/u/{user.pk}/admin/tasks_app/task/{task_id}/change/"
    return Finding("warn", _("A task cannot ring"), cause, fix % {"address": address})

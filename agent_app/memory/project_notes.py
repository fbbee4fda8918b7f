"""A project's own corner of memory, which the user's searches and facts never see."""

from datetime import datetime

from agent_app.memory.journal import row_save
from agent_app.memory.models import PERSONAL, Fact, Note
from amaya_site.accounts.scope import user_transaction
from amaya_site.text import storable


@user_transaction
def note_save(*, scope: str, key: str, text: str, now: datetime) -> Note:
    """Makes `text` searchable in `scope`, in place of any earlier note with this key."""
    _check_not_personal(scope)
    note = Note.objects.filter(scope=scope, key=key).first() or Note(scope=scope, key=key)
    note.text, note.at_utc = storable(text), now
    row_save(note)
    return note


@user_transaction
def scope_delete(scope: str) -> None:
    """Deletes its notes and facts, and with them their index entries and vectors."""
    _check_not_personal(scope)
    Note.objects.filter(scope=scope).delete()
    Fact.objects.filter(scope=scope).delete()


def _check_not_personal(scope: str) -> None:
    if scope == PERSONAL:
        raise ValueError("A project's scope must have a name.")

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from amaya_site.errors import NotFound
from schedule_app.models import Contact
from tasks_app.models import Task, TaskStatus

INVITATION_LIFETIME = timedelta(days=7)


def active_contacts() -> QuerySet[Contact]:
    return Contact.objects.filter(state=Contact.State.ACTIVE).order_by("pk")


def current_contacts(now: datetime) -> QuerySet[Contact]:
    """Those who have agreed, and those who still can."""
    invited = Q(state=Contact.State.INVITED, invited_at_utc__gt=now - INVITATION_LIFETIME)
    return Contact.objects.filter(invited | Q(state=Contact.State.ACTIVE)).order_by("pk")


def can_agree(contact: Contact, now: datetime) -> bool:
    return current_contacts(now).filter(pk=contact.pk, state=Contact.State.INVITED).exists()


def contact_get(contact_id: str, now: datetime) -> Contact:
    if contact := current_contacts(now).filter(pk=contact_id.strip().upper()).first():
        return contact
    raise NotFound(_("There is no such contact."))


def watched_tasks() -> QuerySet[Task]:
    """Those that contacts are told of."""
    return Task.objects.filter(status=TaskStatus.TODO, tell_contacts_after_minutes__isnull=False).order_by("pk")

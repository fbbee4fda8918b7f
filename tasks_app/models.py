from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from amaya_site.accounts.base import UserData, ulid_primary_key

MAX_TITLE_CHARS = 500


class Priority(models.TextChoices):
    """Declared from the most urgent to the least."""

    HIGH = "high", _("High")
    MEDIUM = "medium", _("Medium")
    LOW = "low", _("Low")
    NONE = "none", pgettext_lazy("priority", "None")


class TaskStatus(models.TextChoices):
    TODO = "todo", _("To do")
    DONE = "done", _("Done")
    CANCELLED = "cancelled", _("Cancelled")


class TaskList(UserData):
    task_list_id = ulid_primary_key()
    name = models.CharField(_("name"), max_length=100)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")


class TaskGroup(UserData):
    task_group_id = ulid_primary_key()
    task_list = models.ForeignKey(TaskList, models.CASCADE, related_name="groups", verbose_name=_("list"))
    name = models.CharField(_("name"), max_length=100)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = _("group")
        verbose_name_plural = _("groups")


class Task(UserData):
    task_id = ulid_primary_key()
    task_list = models.ForeignKey(TaskList, models.PROTECT, related_name="tasks", verbose_name=_("list"))
    task_group = models.ForeignKey(
        TaskGroup, models.SET_NULL, null=True, blank=True, related_name="tasks", verbose_name=_("group")
    )
    title = models.CharField(_("title"), max_length=MAX_TITLE_CHARS)
    content = models.TextField(_("notes"), blank=True)
    priority = models.CharField(_("priority"), max_length=6, choices=Priority, default=Priority.MEDIUM)
    status = models.CharField(_("status"), max_length=9, choices=TaskStatus, default=TaskStatus.TODO)
    created_at_utc = models.DateTimeField(_("created"), default=timezone.now)
    updated_at_utc = models.DateTimeField(_("updated"), default=timezone.now)
    completed_at_utc = models.DateTimeField(_("completed"), null=True, blank=True)
    estimated_duration_minutes = models.PositiveIntegerField(_("estimate in minutes"), null=True, blank=True)
    is_fixed_time_event = models.BooleanField(_("fixed-time event"), default=False)
    start_at_utc = models.DateTimeField(_("starts"), null=True, blank=True)
    end_at_utc = models.DateTimeField(_("ends"), null=True, blank=True)
    due_at_utc = models.DateTimeField(_("due"), null=True, blank=True)
    reminder_time_utc = models.DateTimeField(_("reminder time"), null=True, blank=True)
    reminder_prompt = models.TextField(_("context for the reminder"), blank=True)
    recurrence_rule = models.CharField(_("repeat rule"), max_length=500, blank=True)
    recurrence_end_at_utc = models.DateTimeField(_("repeats until"), null=True, blank=True)
    parent_task = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="subtasks", verbose_name=_("parent task")
    )
    blocked_by_task = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="blocks", verbose_name=_("blocked by")
    )
    attachments = models.JSONField(_("attachments"), default=list, blank=True)

    class Meta:
        verbose_name = _("task")
        verbose_name_plural = _("tasks")

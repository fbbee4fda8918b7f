import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="TaskList",
            fields=[
                (
                    "task_list_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("updated_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
            ],
            options={
                "verbose_name": "list",
                "verbose_name_plural": "lists",
            },
        ),
        migrations.CreateModel(
            name="TaskGroup",
            fields=[
                (
                    "task_group_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("updated_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                (
                    "task_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="groups",
                        to="tasks_app.tasklist",
                        verbose_name="list",
                    ),
                ),
            ],
            options={
                "verbose_name": "group",
                "verbose_name_plural": "groups",
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "task_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("title", models.CharField(max_length=500, verbose_name="title")),
                ("content", models.TextField(blank=True, verbose_name="notes")),
                (
                    "priority",
                    models.CharField(
                        choices=[("high", "High"), ("medium", "Medium"), ("low", "Low"), ("none", "None")],
                        default="medium",
                        max_length=6,
                        verbose_name="priority",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("todo", "To do"), ("done", "Done"), ("cancelled", "Cancelled")],
                        default="todo",
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                ("created_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("updated_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("completed_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="completed")),
                (
                    "estimated_duration_minutes",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="estimate in minutes"),
                ),
                ("is_fixed_time_event", models.BooleanField(default=False, verbose_name="fixed-time event")),
                ("start_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="starts")),
                ("end_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="ends")),
                ("due_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="due")),
                ("reminder_time_utc", models.DateTimeField(blank=True, null=True, verbose_name="reminder time")),
                ("reminder_prompt", models.TextField(blank=True, verbose_name="context for the reminder")),
                ("recurrence_rule", models.CharField(blank=True, max_length=500, verbose_name="repeat rule")),
                ("recurrence_end_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="repeats until")),
                ("attachments", models.JSONField(blank=True, default=list, verbose_name="attachments")),
                (
                    "blocked_by_task",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="blocks",
                        to="tasks_app.task",
                        verbose_name="blocked by",
                    ),
                ),
                (
                    "parent_task",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subtasks",
                        to="tasks_app.task",
                        verbose_name="parent task",
                    ),
                ),
                (
                    "task_group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tasks",
                        to="tasks_app.taskgroup",
                        verbose_name="group",
                    ),
                ),
                (
                    "task_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="tasks_app.tasklist",
                        verbose_name="list",
                    ),
                ),
            ],
            options={
                "verbose_name": "task",
                "verbose_name_plural": "tasks",
            },
        ),
    ]

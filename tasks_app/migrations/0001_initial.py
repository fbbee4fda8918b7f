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
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("updated_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
            ],
            options={
                "verbose_name": "list",
                "verbose_name_plural": "lists",
                "ordering": ["task_list_id"],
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
                "ordering": ["task_group_id"],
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
                ("attachments", models.JSONField(blank=True, default=list, verbose_name="attachments")),
                ("is_fixed_time_event", models.BooleanField(default=False, verbose_name="fixed-time event")),
                ("start_at_utc", models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="starts")),
                ("start_date", models.DateField(blank=True, null=True, verbose_name="first day")),
                ("end_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="ends")),
                ("end_date", models.DateField(blank=True, null=True, verbose_name="last day")),
                ("due_at_utc", models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="due")),
                ("due_date", models.DateField(blank=True, null=True, verbose_name="day due")),
                ("timezone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                ("is_zone_pinned", models.BooleanField(default=False, verbose_name="keeps its own time zone")),
                (
                    "reminder_time_utc",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="first reminder"),
                ),
                ("reminder_prompt", models.TextField(blank=True, verbose_name="context for the reminder")),
                ("has_default_reminder", models.BooleanField(default=True, verbose_name="default reminder")),
                ("armed_at_utc", models.DateTimeField(blank=True, editable=False, null=True)),
                ("recurrence_rule", models.TextField(blank=True, verbose_name="repeat rule")),
                ("recurrence_end_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="repeats until")),
                ("series_start", models.CharField(blank=True, editable=False, max_length=19)),
                ("series_over_at_utc", models.DateTimeField(blank=True, editable=False, null=True)),
                ("extra_dates", models.JSONField(blank=True, default=list, verbose_name="extra dates")),
                ("external_source", models.CharField(blank=True, max_length=100, verbose_name="imported from")),
                ("external_key", models.TextField(blank=True, verbose_name="id at the source")),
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
        migrations.CreateModel(
            name="TaskOccurrence",
            fields=[
                (
                    "task_occurrence_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=19, verbose_name="planned for")),
                (
                    "status",
                    models.CharField(
                        choices=[("todo", "To do"), ("done", "Done"), ("cancelled", "Cancelled")],
                        default="todo",
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                ("completed_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="completed")),
                ("title", models.CharField(blank=True, max_length=500, verbose_name="title")),
                ("moved_to", models.CharField(blank=True, db_index=True, max_length=19, verbose_name="moved to")),
                ("moved_end", models.CharField(blank=True, max_length=19, verbose_name="ends")),
                ("updated_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exceptions",
                        to="tasks_app.task",
                        verbose_name="task",
                    ),
                ),
            ],
            options={
                "verbose_name": "occurrence",
                "verbose_name_plural": "occurrences",
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="TaskReminder",
            fields=[
                (
                    "task_reminder_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at_utc", models.DateTimeField(db_index=True, verbose_name="reminder time")),
                ("lead", models.DurationField(verbose_name="ahead by")),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reminders",
                        to="tasks_app.task",
                        verbose_name="task",
                    ),
                ),
            ],
            options={
                "verbose_name": "reminder",
                "verbose_name_plural": "reminders",
                "ordering": ["at_utc"],
            },
        ),
        migrations.AddConstraint(
            model_name="taskgroup",
            constraint=models.UniqueConstraint(fields=("task_list", "name"), name="one_group_of_a_name_in_a_list"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["external_key", "external_source"], name="tasks_app_t_externa_72424a_idx"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["end_at_utc", "start_at_utc"], name="tasks_app_t_end_at__bd9899_idx"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(condition=models.Q(("series_start__gt", "")), fields=["series_start"], name="series"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                models.Func(
                    "priority",
                    output_field=models.TextField(),
                    template="INSTR('high medium low none', %(expressions)s)",
                ),
                models.Func(
                    models.Func(
                        "series_start",
                        output_field=models.TextField(),
                        template="CASE WHEN %(expressions)s > '' THEN 'later' END",
                    ),
                    "due_at_utc",
                    "start_at_utc",
                    "reminder_time_utc",
                    output_field=models.TextField(),
                    template="COALESCE(%(expressions)s, 'never')",
                ),
                models.F("task_id"),
                models.F("status"),
                name="by_urgency",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_key__gt", "")),
                fields=("external_key", "external_source"),
                name="one_task_for_an_external_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="taskoccurrence",
            constraint=models.UniqueConstraint(fields=("task", "key"), name="one_row_for_an_occurrence"),
        ),
    ]

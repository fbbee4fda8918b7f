import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.utils import timezone


def give_each_task_a_cursor(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Each starts where the daily scan stopped. The reconciler reads the task's old rows when it first meets it."""
    alias, now = schema_editor.connection.alias, timezone.now()
    scan = apps.get_model("schedule_app", "DayScan").objects.using(alias).first()
    since = min(scan.scanned_until_utc, now) if scan else now
    undated = {"start_at_utc": None, "due_at_utc": None, "reminder_time_utc": None}
    tasks = apps.get_model("tasks_app", "Task").objects.using(alias).exclude(**undated)
    cursor = apps.get_model("schedule_app", "RingCursor")
    cursor.objects.using(alias).bulk_create(
        cursor(task_id=pk, reconciled_at_utc=since, next_at_utc=since, needs_upgrade=True)
        for pk in tasks.values_list("pk", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [
        ("schedule_app", "0001_initial"),
        ("tasks_app", "0002_outcomes"),
    ]

    operations = [
        migrations.CreateModel(
            name="RingCursor",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="cursor",
                        serialize=False,
                        to="tasks_app.task",
                    ),
                ),
                ("reconciled_at_utc", models.DateTimeField()),
                ("next_at_utc", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("fault", models.CharField(blank=True, max_length=200)),
                ("needs_upgrade", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(give_each_task_a_cursor, migrations.RunPython.noop),
        # The table stays, for programs that still read it through the compatibility package.
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel(name="DayScan")]),
        migrations.AddField(
            model_name="scheduleitem",
            name="answered_by",
            field=models.CharField(blank=True, max_length=40, verbose_name="answered by"),
        ),
        migrations.AddField(
            model_name="scheduleitem",
            name="ending",
            field=models.CharField(
                blank=True,
                choices=[
                    ("done", "Done"),
                    ("skipped", "Skipped"),
                    ("merged", "Left to the next one"),
                    ("moved", "Moved"),
                ],
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="scheduleitem",
            name="is_notice",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="scheduleitem",
            name="occurrence_key",
            field=models.CharField(blank=True, max_length=19),
        ),
        migrations.AddField(
            model_name="scheduleitem",
            name="raised_at_utc",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="scheduleitem",
            name="answer",
            field=models.CharField(
                blank=True,
                choices=[
                    ("acknowledge", "Got it"),
                    ("snooze", "Snoozed"),
                    ("skip", "Skipped"),
                    ("seen", "Seen"),
                    ("done", "Done"),
                ],
                max_length=11,
                verbose_name="answer",
            ),
        ),
        migrations.AddIndex(
            model_name="scheduleitem",
            index=models.Index(fields=["task", "source_key"], name="items_by_ring"),
        ),
        migrations.AddIndex(
            model_name="scheduleitem",
            index=models.Index(fields=["task", "occurrence_key"], name="schedule_ap_task_id_90de29_idx"),
        ),
        migrations.AddIndex(
            model_name="scheduleitem",
            index=models.Index(fields=["task", "acknowledgment_status"], name="schedule_ap_task_id_8b6fa2_idx"),
        ),
    ]

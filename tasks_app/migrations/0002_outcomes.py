import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks_app", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="closed_by",
            field=models.CharField(blank=True, editable=False, max_length=40, verbose_name="closed by"),
        ),
        migrations.AddField(
            model_name="task",
            name="recorded_since_utc",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="armed_at_utc",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="decided_at_utc",
            field=models.DateTimeField(blank=True, null=True, verbose_name="decided"),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="decided_by",
            field=models.CharField(blank=True, max_length=40, verbose_name="decided by"),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="due_at_utc",
            field=models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="due"),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="raised_at_utc",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="rang_at_utc",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="ring_overrides",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="rings_until_utc",
            field=models.DateTimeField(blank=True, db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="rung",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="taskoccurrence",
            name="seen_at_utc",
            field=models.DateTimeField(blank=True, null=True, verbose_name="seen"),
        ),
        migrations.AlterField(
            model_name="taskoccurrence",
            name="key",
            field=models.CharField(blank=True, db_index=True, max_length=19, verbose_name="planned for"),
        ),
        migrations.AlterField(
            model_name="taskoccurrence",
            name="status",
            field=models.CharField(
                choices=[
                    ("todo", "Open"),
                    ("done", "Done"),
                    ("cancelled", "Skipped"),
                    ("paused", "Paused"),
                    ("missed", "Missed"),
                ],
                default="todo",
                max_length=9,
                verbose_name="status",
            ),
        ),
        migrations.AlterField(
            model_name="taskoccurrence",
            name="task",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="exceptions",
                to="tasks_app.task",
                verbose_name="task",
            ),
        ),
        migrations.AddIndex(
            model_name="taskoccurrence",
            index=models.Index(fields=["task", "updated_at_utc"], name="tasks_app_t_task_id_c3c953_idx"),
        ),
        migrations.AddIndex(
            model_name="taskoccurrence",
            index=models.Index(fields=["task", "rang_at_utc"], name="tasks_app_t_task_id_af1fa1_idx"),
        ),
        migrations.AddIndex(
            model_name="taskoccurrence",
            index=models.Index(fields=["status", "due_at_utc"], name="tasks_app_t_status_f04299_idx"),
        ),
    ]

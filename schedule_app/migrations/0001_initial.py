import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tasks_app", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DayScan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scanned_until_utc", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OutboxMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[("send", "Send"), ("edit", "Edit"), ("delete", "Delete")], default="send", max_length=6
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[("telegram", "Telegram"), ("email", "Email"), ("terminal", "Terminal")], max_length=8
                    ),
                ),
                ("content", models.JSONField(default=dict)),
                ("key", models.CharField(blank=True, db_index=True, max_length=100)),
                ("message_id", models.BigIntegerField(blank=True, null=True)),
                ("created_at_utc", models.DateTimeField()),
                ("next_attempt_at_utc", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("expires_at_utc", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ScheduleItem",
            fields=[
                (
                    "schedule_item_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("title", models.CharField(max_length=500, verbose_name="title")),
                ("reminder_prompt", models.TextField(blank=True, verbose_name="context for the reminder")),
                (
                    "priority",
                    models.CharField(
                        choices=[("high", "High"), ("medium", "Medium"), ("low", "Low"), ("none", "None")],
                        default="medium",
                        max_length=6,
                        verbose_name="priority",
                    ),
                ),
                ("created_at_utc", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("reminder_time_utc", models.DateTimeField(db_index=True, verbose_name="reminder time")),
                ("end_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="ends")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("quick_command", "Asked for directly"),
                            ("task", "From a task"),
                            ("recurring", "From a repeating task"),
                            ("plan", "From the day plan"),
                        ],
                        default="quick_command",
                        max_length=16,
                        verbose_name="origin",
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[("telegram", "Telegram"), ("email", "Email")],
                        default="telegram",
                        max_length=8,
                        verbose_name="channel",
                    ),
                ),
                ("source_key", models.CharField(blank=True, max_length=100)),
                ("detail", models.CharField(blank=True, max_length=200, verbose_name="detail")),
                ("missed_repeats", models.PositiveIntegerField(default=0, verbose_name="earlier repeats missed")),
                ("wording", models.TextField(blank=True, verbose_name="the model's line")),
                ("worded_at_utc", models.DateTimeField(blank=True, null=True)),
                (
                    "acknowledgment_status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("acked", "Acknowledged"),
                            ("snoozed", "Snoozed"),
                            ("escalated", "Escalated"),
                            ("ignored", "Ignored"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=9,
                        verbose_name="state",
                    ),
                ),
                ("is_sent", models.BooleanField(default=False, verbose_name="was sent")),
                (
                    "snoozed_until_utc",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="snoozed until"),
                ),
                ("last_reminded_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="last sent")),
                ("answered_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="answered")),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[("acknowledge", "Got it"), ("snooze", "Snoozed"), ("skip", "Skipped")],
                        max_length=11,
                        verbose_name="answer",
                    ),
                ),
                ("retry_count", models.PositiveSmallIntegerField(default=0, verbose_name="repeats")),
                ("round", models.PositiveIntegerField(default=0)),
                ("step", models.PositiveSmallIntegerField(default=0)),
                ("next_action_at_utc", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("was_missed", models.BooleanField(default=False)),
                (
                    "task",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="schedule_items",
                        to="tasks_app.task",
                        verbose_name="task",
                    ),
                ),
            ],
            options={
                "verbose_name": "schedule item",
                "verbose_name_plural": "schedule items",
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "delivery_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("round", models.PositiveIntegerField()),
                ("step", models.PositiveSmallIntegerField(verbose_name="step")),
                (
                    "channel",
                    models.CharField(
                        choices=[("telegram", "Telegram"), ("email", "Email"), ("terminal", "Terminal")],
                        max_length=8,
                        verbose_name="channel",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("dropped", "No longer needed"),
                        ],
                        default="pending",
                        max_length=7,
                        verbose_name="state",
                    ),
                ),
                ("created_at_utc", models.DateTimeField(verbose_name="created")),
                ("next_attempt_at_utc", models.DateTimeField()),
                ("attempts", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("last_error", models.CharField(blank=True, max_length=400, verbose_name="last error")),
                ("sent_at_utc", models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="sent at")),
                ("late_by_seconds", models.FloatField(blank=True, null=True, verbose_name="seconds late")),
                ("bundle_id", models.CharField(blank=True, db_index=True, max_length=26)),
                ("message_id", models.BigIntegerField(blank=True, db_index=True, null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="schedule_app.scheduleitem",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.AddIndex(
            model_name="scheduleitem",
            index=models.Index(
                fields=["acknowledgment_status", "reminder_time_utc"], name="schedule_ap_acknowl_dc098a_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "channel", "next_attempt_at_utc"], name="schedule_ap_state_abe83b_idx"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("item", "round", "step", "channel"), name="one_delivery"),
        ),
    ]

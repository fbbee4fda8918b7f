import django.core.serializers.json
import django.db.models.deletion
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="LoadedGroup",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used_at_utc", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "model_call_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at_utc", models.DateTimeField(verbose_name="time")),
                ("day", models.DateField(db_index=True, verbose_name="day")),
                ("purpose", models.CharField(max_length=32, verbose_name="purpose")),
                ("model", models.CharField(max_length=128, verbose_name="model")),
                ("input_tokens", models.PositiveIntegerField(verbose_name="input tokens")),
                ("output_tokens", models.PositiveIntegerField(verbose_name="output tokens")),
                ("duration_ms", models.PositiveIntegerField(verbose_name="duration (ms)")),
            ],
            options={
                "verbose_name": "model call",
                "verbose_name_plural": "model calls",
                "ordering": ["at_utc", "model_call_id"],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "receipt_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("sheet", models.CharField(blank=True, db_index=True, max_length=64)),
                ("subject_id", models.CharField(blank=True, max_length=26)),
                ("html", models.TextField()),
                ("buttons", models.JSONField(default=list)),
                ("undo_step", models.CharField(blank=True, max_length=64)),
                ("undo_data", models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ("created_at_utc", models.DateTimeField()),
                ("undone_at_utc", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "turn_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("started_at_utc", models.DateTimeField(db_index=True, verbose_name="started")),
                ("finished_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="finished")),
                ("in_prompt", models.BooleanField(default=True, verbose_name="in the prompt")),
                ("smart", models.BooleanField(default=False, verbose_name="smart model")),
                ("media", models.JSONField(blank=True, default=list)),
                ("removed_count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "verbose_name": "turn",
                "verbose_name_plural": "turns",
                "indexes": [
                    models.Index(fields=["in_prompt", "started_at_utc"], name="agent_app_t_in_prom_0af48a_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="InboxEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=64, unique=True)),
                (
                    "channel",
                    models.CharField(
                        choices=[("telegram", "Telegram"), ("email", "Email"), ("terminal", "Terminal")], max_length=8
                    ),
                ),
                ("lane", models.CharField(choices=[("quick", "Quick"), ("turn", "Turn")], max_length=5)),
                ("content", models.JSONField()),
                ("message_id", models.BigIntegerField(blank=True, db_index=True, null=True)),
                ("sent_at_utc", models.DateTimeField(db_index=True)),
                ("received_at_utc", models.DateTimeField()),
                ("handled_at_utc", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "turn",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="inbox_entries",
                        to="agent_app.turn",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="HeldCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=64)),
                ("arguments", models.TextField()),
                ("lines", models.JSONField(default=list)),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="held_calls", to="agent_app.turn"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ConversationMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant"), ("tool", "Tool")],
                        max_length=9,
                        verbose_name="role",
                    ),
                ),
                ("speaker", models.CharField(blank=True, max_length=128, verbose_name="speaker")),
                ("content", models.TextField(blank=True, verbose_name="text")),
                ("calls", models.JSONField(blank=True, default=list, verbose_name="tool calls")),
                ("call_id", models.CharField(blank=True, max_length=128)),
                ("reasoning", models.TextField(blank=True, verbose_name="reasoning")),
                ("replay", models.JSONField(blank=True, default=dict)),
                ("at_utc", models.DateTimeField(db_index=True, verbose_name="time")),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="agent_app.turn"
                    ),
                ),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
                "ordering": ["pk"],
            },
        ),
    ]

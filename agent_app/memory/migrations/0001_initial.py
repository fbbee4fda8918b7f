import django.core.serializers.json
import django.db.models.deletion
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agent_app", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.CharField(blank=True, max_length=64)),
                (
                    "kind",
                    models.CharField(
                        choices=[("message", "Message"), ("fact", "Fact"), ("summary", "Summary"), ("note", "Note")],
                        max_length=7,
                    ),
                ),
                ("at_utc", models.DateTimeField()),
                ("until_utc", models.DateTimeField(null=True)),
                ("asks", models.BooleanField(default=False)),
                ("speaker", models.TextField(blank=True)),
                ("terms", models.TextField(blank=True)),
                (
                    "message",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passage",
                        to="agent_app.conversationmessage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fact",
            fields=[
                (
                    "fact_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("scope", models.CharField(blank=True, db_index=True, max_length=64, verbose_name="scope")),
                ("text", models.TextField(verbose_name="text")),
                ("subject", models.CharField(blank=True, max_length=200, verbose_name="subject")),
                ("relation", models.CharField(blank=True, max_length=200, verbose_name="relation")),
                ("value", models.CharField(blank=True, max_length=200, verbose_name="value")),
                ("is_standing", models.BooleanField(default=False, verbose_name="standing preference")),
                ("source", models.CharField(blank=True, max_length=64, verbose_name="source")),
                ("valid_from_utc", models.DateTimeField(verbose_name="held from")),
                ("valid_until_utc", models.DateTimeField(blank=True, null=True, verbose_name="held until")),
                ("created_at_utc", models.DateTimeField(verbose_name="created")),
                (
                    "source_turn",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="agent_app.turn",
                    ),
                ),
            ],
            options={
                "verbose_name": "fact",
                "verbose_name_plural": "facts",
            },
        ),
        migrations.CreateModel(
            name="FileVersion",
            fields=[
                (
                    "version_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("file_name", models.CharField(db_index=True, max_length=32, verbose_name="file")),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("replaced_at_utc", models.DateTimeField(verbose_name="replaced")),
            ],
            options={
                "verbose_name": "earlier version",
                "verbose_name_plural": "earlier versions",
            },
        ),
        migrations.CreateModel(
            name="Highlight",
            fields=[
                (
                    "highlight_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("subject_id", models.CharField(max_length=26, unique=True, verbose_name="subject")),
                ("text", models.TextField(verbose_name="text")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("at_utc", models.DateTimeField(verbose_name="time")),
            ],
            options={
                "verbose_name": "highlight",
                "verbose_name_plural": "highlights",
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "note_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("scope", models.CharField(max_length=64, verbose_name="scope")),
                ("key", models.CharField(max_length=200, verbose_name="key")),
                ("text", models.TextField(verbose_name="text")),
                ("at_utc", models.DateTimeField(verbose_name="time")),
            ],
            options={
                "verbose_name": "note",
                "verbose_name_plural": "notes",
            },
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "summary_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("subject_id", models.CharField(blank=True, max_length=26, verbose_name="subject")),
                ("text", models.TextField(verbose_name="text")),
                ("importance", models.FloatField(default=0.5, verbose_name="importance")),
                ("tags", models.JSONField(blank=True, default=list, verbose_name="tags")),
                ("at_utc", models.DateTimeField(db_index=True, verbose_name="time")),
            ],
            options={
                "verbose_name": "summary",
                "verbose_name_plural": "summaries",
            },
        ),
        migrations.CreateModel(
            name="Tidying",
            fields=[
                (
                    "tidying_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at_utc", models.DateTimeField(db_index=True, verbose_name="time")),
                ("html", models.TextField(blank=True, verbose_name="changes")),
                (
                    "change",
                    models.JSONField(blank=True, default=list, encoder=django.core.serializers.json.DjangoJSONEncoder),
                ),
                ("undone_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="undone")),
            ],
            options={
                "verbose_name": "tidying",
                "verbose_name_plural": "tidyings",
            },
        ),
        migrations.CreateModel(
            name="WithheldTurn",
            fields=[
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="withheld",
                        serialize=False,
                        to="agent_app.turn",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "passage",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="embedding",
                        serialize=False,
                        to="memory.passage",
                    ),
                ),
                ("scope", models.CharField(blank=True, max_length=64)),
                ("model", models.CharField(max_length=200)),
                ("signs", models.BinaryField()),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="passage",
            name="fact",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="passage", to="memory.fact"
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="note",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="passage", to="memory.note"
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(fields=("scope", "key"), name="one_note_for_each_key"),
        ),
        migrations.AddField(
            model_name="passage",
            name="summary",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="passage", to="memory.summary"
            ),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["scope", "model", "passage", "signs"], name="memory_embe_scope_96d0c2_idx"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["scope", "at_utc", "until_utc"], name="memory_pass_scope_db0087_idx"),
        ),
    ]

import django.core.serializers.json
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("at_utc", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "event_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("event_type", models.CharField(max_length=64, verbose_name="action")),
                ("node", models.CharField(max_length=64, verbose_name="actor")),
                ("subject_id", models.CharField(blank=True, db_index=True, max_length=26, verbose_name="subject")),
                (
                    "payload",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder, verbose_name="details"
                    ),
                ),
                ("at_utc", models.DateTimeField(db_index=True, verbose_name="time")),
            ],
            options={
                "verbose_name": "event",
                "verbose_name_plural": "events",
                "ordering": ["at_utc", "event_id"],
                "indexes": [models.Index(fields=["event_type", "at_utc"], name="events_even_event_t_51bc0d_idx")],
            },
        ),
    ]

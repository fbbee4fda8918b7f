from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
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
    ]

import django.db.models.deletion
from django.db import migrations, models

import amaya_site.accounts.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "project_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("plan", "A plan"), ("write", "A piece of writing")], max_length=5, verbose_name="kind"
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("goal", models.TextField(verbose_name="goal")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Under way"),
                            ("waiting", "Waiting for you"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                (
                    "hold",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("approval", "Waiting for your approval"),
                            ("pause", "Paused"),
                            ("cap", "Stopped at its limit"),
                        ],
                        max_length=8,
                        verbose_name="waiting because",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("created_at_utc", models.DateTimeField(verbose_name="created")),
                ("updated_at_utc", models.DateTimeField(verbose_name="updated")),
                ("approved_at_utc", models.DateTimeField(blank=True, null=True, verbose_name="approved")),
                (
                    "form",
                    models.CharField(
                        blank=True,
                        choices=[("story", "Story"), ("report", "Report")],
                        max_length=6,
                        verbose_name="form",
                    ),
                ),
                ("deadline", models.DateField(blank=True, null=True, verbose_name="deadline")),
                ("brief", models.TextField(blank=True, verbose_name="brief")),
                ("overall_design", models.TextField(blank=True, verbose_name="overall design")),
                ("global_state", models.TextField(blank=True, verbose_name="where things stand")),
                ("wishes", models.JSONField(blank=True, default=list, verbose_name="changes asked for")),
                ("rejected_outline", models.TextField(blank=True, editable=False)),
                ("missed_the_web", models.BooleanField(default=False, verbose_name="a web search failed")),
                ("calls_used", models.PositiveIntegerField(default=0, verbose_name="model calls")),
                ("calls_allowed", models.PositiveIntegerField(default=0, verbose_name="model calls allowed")),
                ("tokens_used", models.PositiveBigIntegerField(default=0, verbose_name="tokens")),
                ("tokens_allowed", models.PositiveBigIntegerField(default=0, verbose_name="tokens allowed")),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                ("setbacks", models.PositiveIntegerField(default=0, editable=False)),
                ("next_step_at_utc", models.DateTimeField(blank=True, db_index=True, editable=False, null=True)),
            ],
            options={
                "verbose_name": "project",
                "verbose_name_plural": "projects",
                "ordering": ["-created_at_utc", "-project_id"],
            },
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "node_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("write", "Writing"),
                            ("task", "Planning"),
                            ("design", "Design"),
                            ("search", "Research"),
                        ],
                        max_length=6,
                        verbose_name="kind",
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("brief", "Working out the brief"),
                            ("prepare", "Deciding what is needed"),
                            ("gather", "Gathering the groundwork"),
                            ("judge", "Sizing up"),
                            ("split", "Outlining"),
                            ("draft", "Writing"),
                            ("summarise", "Summarising"),
                            ("track", "Noting where things stand"),
                            ("aggregate", "Summing up the parts"),
                            ("route", "Choosing a specialist"),
                            ("divide", "Dividing the question"),
                            ("design", "Designing"),
                            ("adopt", "Updating the overall design"),
                            ("query", "Choosing what to look up"),
                            ("search", "Looking things up"),
                            ("break_down", "Breaking down"),
                            ("add_up", "Adding up the estimates"),
                            ("done", "Done"),
                        ],
                        max_length=10,
                        verbose_name="next step",
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("goal", models.TextField(blank=True, verbose_name="goal")),
                ("after", models.JSONField(blank=True, default=list)),
                ("output", models.TextField(blank=True, verbose_name="output")),
                ("summary", models.TextField(blank=True, verbose_name="summary")),
                ("fact_ids", models.JSONField(blank=True, default=list)),
                ("designs", models.TextField(blank=True, verbose_name="designs")),
                ("findings", models.TextField(blank=True, verbose_name="findings")),
                ("specialist", models.CharField(blank=True, max_length=20, verbose_name="specialist")),
                ("queries", models.JSONField(blank=True, default=list, verbose_name="queries")),
                ("level", models.CharField(blank=True, max_length=10, verbose_name="level")),
                ("words_wanted", models.PositiveIntegerField(default=0, verbose_name="words wanted")),
                ("words_written", models.PositiveIntegerField(default=0, verbose_name="words written")),
                ("state", models.TextField(blank=True)),
                ("wish", models.TextField(blank=True, verbose_name="change asked for")),
                ("minutes", models.PositiveIntegerField(default=0, verbose_name="estimate in minutes")),
                ("not_before", models.DateField(blank=True, null=True, verbose_name="not before")),
                ("due", models.DateField(blank=True, null=True, verbose_name="due")),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.node",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nodes",
                        to="projects.project",
                        verbose_name="project",
                    ),
                ),
            ],
            options={
                "verbose_name": "project node",
                "verbose_name_plural": "project nodes",
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "source_id",
                    models.CharField(
                        default=amaya_site.accounts.base.new_id,
                        editable=False,
                        max_length=26,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "origin",
                    models.CharField(
                        choices=[("web", "The web"), ("task", "Your tasks"), ("memory", "What you told Amaya")],
                        max_length=6,
                    ),
                ),
                ("title", models.TextField(verbose_name="title")),
                ("url", models.TextField(blank=True)),
                ("excerpt", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="projects.project",
                        verbose_name="project",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "number"), name="one_source_for_each_number")
                ],
            },
        ),
    ]

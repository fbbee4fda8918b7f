from django.db import migrations


class Migration(migrations.Migration):
    """django-q2 indexes neither column, and Amaya keeps several wake-ups for every user."""

    dependencies = [
        ("accounts", "0001_initial"),
        ("django_q", "0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more"),
    ]

    operations = [
        migrations.RunSQL(
            f"CREATE INDEX wake_up_{column} ON django_q_schedule ({column})", f"DROP INDEX wake_up_{column}"
        )
        for column in ("name", "next_run")
    ]

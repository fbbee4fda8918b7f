"""Takes every step of a story of 259 nodes with a scripted model, and shows what a step costs as the work grows.

Run it with `python -m benchmarks.projects`. The CPU times leave out the loopback server's threads.
"""

import os
import statistics
import time

import django

WORDS, BREADTH = 45_000, 6  # Six acts of six chapters of six scenes.
STRETCHES = 4


def take_all_steps() -> list[float]:
    """Returns each step's CPU seconds."""
    from django.utils import timezone

    from agent_app.projects.engine import take_step
    from agent_app.projects.selectors import projects_in_line

    seconds = []
    while projects_in_line().exists():
        started = time.thread_time()
        take_step(timezone.now())
        seconds.append(time.thread_time() - started)
    return seconds


def stretch(values: list, number: int) -> list:
    return values[len(values) * number // STRETCHES : len(values) * (number + 1) // STRETCHES]


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from django.test import override_settings
    from django.utils import timezone

    from agent_app.projects.actions import project_approve, project_start
    from agent_app.projects.tree import Tree
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console
    from tests.agent_app.projects.author import Author, brief, parts
    from tests.support.model import FakeModel

    author = Author()
    author.answers |= {
        "writing_brief": brief(WORDS),
        "split": parts(BREADTH),
        "summarise": {"summary": "Much happens. " * 70},
        "track": lambda asked: "More to keep in mind. " * len(author.asked),  # A state that only ever grows.
    }
    quiet_console()
    ensure_ready()
    with user_scope(user_create()), FakeModel(author) as model:
        service = {"OPENAI_API": "chat", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": model.key}
        with override_settings(PROJECT_MAX_CALLS=2000, **service):
            project = project_start(goal="A long story", kind="write", now=timezone.now())
            take_all_steps()
            project_approve(project=project, now=timezone.now())
            seconds = take_all_steps()
        project.refresh_from_db()
        written = f"{Tree(project).words_written()} of {WORDS} words"
        print(f"{project.status}: {project.nodes.count()} nodes, {project.calls_used} calls, {written}")
    sizes = [len(asked.prompt) for asked in author.at("draft")]
    for number in range(STRETCHES):
        longest, cpu = max(stretch(sizes, number)), statistics.median(stretch(seconds, number))
        print(
            f"quarter {number + 1}: longest draft prompt {longest} characters, median step {cpu * 1000:.0f} ms of CPU"
        )


if __name__ == "__main__":
    main()

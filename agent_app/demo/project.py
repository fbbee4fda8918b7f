"""A short report, paused part of the way through."""

from datetime import datetime

from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.projects.levels import count_words
from agent_app.projects.models import Form, Hold, Kind, NodeKind, Project, Status, Step


def project_create(now: datetime) -> None:
    project = Project.objects.create(
        kind=Kind.WRITE,
        form=Form.REPORT,
        title=_("Herbs on a balcony"),
        goal=_("A short guide to growing herbs on a shady balcony."),
        status=Status.WAITING,
        hold=Hold.PAUSE,
        created_at_utc=now,
        updated_at_utc=now,
        approved_at_utc=now,
        calls_allowed=settings.PROJECT_MAX_CALLS,
        tokens_allowed=settings.PROJECT_MAX_TOKENS,
    )
    root = project.nodes.create(kind=NodeKind.WRITE, step=Step.AGGREGATE, title=project.title, goal=project.goal)
    for position, (kind, title, output) in enumerate(
        [
            (NodeKind.DESIGN, _("Who it is for"), _("A beginner with three pots and little sun.")),
            (NodeKind.WRITE, _("What to plant"), _("Mint, chives and parsley all manage on a few hours of light.")),
            (NodeKind.WRITE, _("Watering"), ""),
        ]
    ):
        words = {"words_wanted": 200, "words_written": count_words(output)} if kind == NodeKind.WRITE else {}
        step = Step.DONE if output else Step.PREPARE
        project.nodes.create(parent=root, position=position, kind=kind, step=step, title=title, output=output, **words)

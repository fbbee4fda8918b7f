"""Writes the current user's settings, rows and files as an archive."""

import base64
import json
from datetime import datetime
from pathlib import Path

from django.db.models import Model, QuerySet

from agent_app.transfer.archive import layout
from amaya_site.accounts.scope import current_user
from tasks_app.models import Task, TaskOccurrence


def write_json(now: datetime) -> bytes:
    user = current_user()
    archive = {
        "format": layout.FORMAT,
        "version": layout.VERSION,
        "exported_at": now,
        "settings": {field.name: getattr(user, field.name) for field in layout.setting_fields()},
        "tables": {
            model._meta.label_lower: list(_rows(model).order_by("pk").values(*layout.columns_of(model)))
            for model in layout.archived_models()
        },
        "files": _files(user.folder),
    }
    return f"{json.dumps(archive, default=layout.to_json, ensure_ascii=False, indent=1)}\n".encode(errors="replace")


def _rows(model: type[Model]) -> QuerySet:
    if model is TaskOccurrence:  # Those of a deleted task are kept only for Undo.
        return TaskOccurrence.objects.filter(task__in=Task.objects.all())
    return model._base_manager.all()


def _files(folder: Path) -> dict[str, dict[str, str]]:
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if not path.is_symlink()}
    return {
        name: _encoded(path.read_bytes())
        for name, path in paths.items()
        if layout.is_archived_file(name) and path.is_file()
    }


def _encoded(content: bytes) -> dict[str, str]:
    try:
        return {"text": content.decode()}
    except UnicodeError:
        return {"base64": base64.b64encode(content).decode()}

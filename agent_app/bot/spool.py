"""Holds a user's input as plain files while their database is locked or damaged, so that polling can go on."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from agent_app.conversation.incoming import Incoming
from amaya_site.accounts.models import User
from amaya_site.files import write_atomically

_FOLDER = "spool"


def put(user: User, incoming: Incoming) -> None:
    write_atomically(user.folder / _FOLDER / f"{time.time_ns()}.json", json.dumps(incoming.to_json()).encode())


def waiting(user: User) -> Iterator[tuple[Path, Incoming]]:
    for file in sorted((user.folder / _FOLDER).glob("[0-9]*.json")):
        yield file, Incoming.from_json(json.loads(file.read_bytes()))


def user_ids_with_files() -> set[str]:
    return {file.parent.parent.name for file in settings.DATA_DIR.glob(f"*/{_FOLDER}/[0-9]*.json")}

import json
import sys
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser
from django.db import DatabaseError
from django.utils import timezone

from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import ToolResult, run_tool
from amaya_site import logs
from amaya_site.accounts.commands import UserCommand
from amaya_site.accounts.scope import current_user


class Command(UserCommand):
    help = 'Runs one of the model\'s tools. With no name, reads {"tool": …, "args": {…}} lines from stdin.'

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", nargs="?")
        parser.add_argument("arguments", nargs="?", default="{}", metavar="JSON")

    def handle_user(self, **options: Any) -> None:
        logs.quiet_console()
        results = [_run(options["name"], options["arguments"])] if options["name"] else _run_lines()
        all_ok = True
        for result in results:
            all_ok &= result.ok
            self.stdout.write(result.to_json())
            self.stdout.flush()
        if options["name"] and not all_ok:
            sys.exit(1)


def _run_lines() -> Iterator[ToolResult]:
    for line in filter(str.strip, sys.stdin):
        try:
            call = json.loads(line.lstrip("\ufeff"))
            name, arguments = str(call["tool"]), call.get("args") or {}
        except (ValueError, TypeError, KeyError, RecursionError):
            yield ToolResult(ok=False, error='Each line must be JSON of the form {"tool": …, "args": {…}}.')
        else:
            yield _run(name, arguments)


def _run(name: str, arguments: Any) -> ToolResult:
    try:
        return run_tool(name, arguments, Action(timezone.now()))
    except DatabaseError as error:
        return ToolResult(ok=False, error=f"{current_user().database_file} cannot be used: {error}.")

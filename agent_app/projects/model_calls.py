"""Asks the model on a step's behalf: within the project's allowance, with look-ups, and with one repair."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from pydantic import ValidationError

from agent_app.llm import gateway
from agent_app.llm.base import ContextOverflowError, LLMRequest, Message
from agent_app.memory.models import Note
from agent_app.projects.lookups import LOOKUPS, lookup_run
from agent_app.projects.models import Node, Project, Status
from agent_app.projects.prompts import Briefing
from agent_app.projects.schemas import Answer
from agent_app.projects.tree import Tree
from amaya_site.text import render_text, shorten, storable

T = TypeVar("T")
A = TypeVar("A", bound=Answer)
# Takes the reply, and whether it is the last chance. Raises `UnusableAnswer`.
Reader = Callable[[str, bool], T]

LOOKUP_ROUNDS = 2
MOST_LOOKUPS_A_ROUND = 3
_FEWEST_TEXT_CHARS = 10
_MOST_TEXT_CHARS = 20_000
_SMALL_MODEL_SCALE = 0.3
_LONG_ANSWER_TIMEOUTS = 3


class UnusableAnswer(Exception):
    """The message tells the model what to mend."""


class AllowanceSpent(Exception):
    """The project has used its calls or its tokens."""


class Interrupted(Exception):
    """The user has paused, changed, cancelled or deleted the project since the step began."""


class Effort(Enum):
    ROUTINE = auto()  # The fast model, with no tools.
    PLANNING = auto()  # The smart model, with look-ups.
    COMPOSING = auto()  # The same, with longer to answer.


@dataclass(frozen=True)
class Assignment:
    """One step of one node. It reads and asks, but writes nothing except the count of what it has spent."""

    tree: Tree
    node: Node
    now: datetime

    @property
    def project(self) -> Project:
        return self.tree.project

    def ask_for(
        self,
        shape: type[A],
        prompt: str,
        effort: Effort = Effort.ROUTINE,
        *,
        check: Callable[[A], None] | None = None,
        **context: Any,
    ) -> A:
        def read(reply: str, is_last_chance: bool) -> A:
            answer = _parsed(shape, reply)
            if check:
                check(answer)
            return answer

        return self.ask(read, prompt, effort, **context)

    def ask_for_text(self, prompt: str, effort: Effort = Effort.ROUTINE, **context: Any) -> str:
        return self.ask(_plain_text, prompt, effort, **context)

    def ask(self, read: Reader[T], prompt: str, effort: Effort, *, material: Sequence[str] = (), **context: Any) -> T:
        """`prompt` names a template in templates/prompts/projects/."""
        briefing = Briefing(self.tree, self.node, material)
        try:
            return self._answer(read, self._request(prompt, effort, briefing, context))
        except ContextOverflowError:
            request = self._request(prompt, effort, replace(briefing, scale=_SMALL_MODEL_SCALE), context)
            return self._answer(read, replace(request, tools=()))

    def _request(self, prompt: str, effort: Effort, briefing: Briefing, context: dict[str, Any]) -> LLMRequest:
        has_lookups = effort != Effort.ROUTINE and Note.objects.filter(scope=self.project.pk).exists()
        text = render_text(
            f"prompts/projects/{prompt}.txt",
            step=prompt,
            project=self.project,
            node=self.node,
            briefing=briefing,
            today=f"{timezone.localdate(self.now):%A %Y-%m-%d}",
            has_web=bool(settings.SEARXNG_URL),
            **context,
        )
        long_wait_seconds = settings.LLM_TIMEOUT_SECONDS * _LONG_ANSWER_TIMEOUTS
        return LLMRequest(
            system=render_text("prompts/projects/system.txt", project=self.project, has_lookups=has_lookups),
            messages=[Message("user", text)],
            tools=[tool.spec for tool in LOOKUPS.values()] if has_lookups else (),
            smart=effort != Effort.ROUTINE,
            purpose="project",
            timeout_seconds=long_wait_seconds if effort == Effort.COMPOSING else None,
        )

    def _answer(self, read: Reader[T], request: LLMRequest) -> T:
        request, reply = self._after_lookups(request)
        try:
            return read(reply.content, False)
        except UnusableAnswer as problem:
            said = replace(reply, content=shorten(reply.content.strip(), _MOST_TEXT_CHARS) or "(nothing)", calls=())
            repair = Message("user", render_text("prompts/projects/repair.txt", problem=problem))
        mended = self._call(replace(request, messages=[*request.messages, said, repair], tools=()))
        try:
            return read(mended.content, True)
        except UnusableAnswer:
            return read(reply.content, True)  # A draft that was only on the short side is better than none.

    def _after_lookups(self, request: LLMRequest) -> tuple[LLMRequest, Message]:
        """The last call of an allowance goes without tools, so that it is spent on an answer."""
        for _ in range(LOOKUP_ROUNDS):
            if not request.tools or self.project.calls_allowed - self.project.calls_used < 2:
                break
            if not (reply := self._call(request)).calls:
                return request, reply
            reply = replace(reply, calls=reply.calls[:MOST_LOOKUPS_A_ROUND])
            results = [Message("tool", lookup_run(self.project, call), call_id=call.id) for call in reply.calls]
            request = replace(request, messages=[*request.messages, reply, *results])
        return request, self._call(replace(request, tools=()))

    def _call(self, request: LLMRequest) -> Message:
        project = self.project
        stored = Project.objects.filter(pk=project.pk)
        if not stored.filter(status=Status.RUNNING, revision=project.revision).exists():
            raise Interrupted
        if project.calls_used >= project.calls_allowed or project.tokens_used >= project.tokens_allowed:
            raise AllowanceSpent
        response = gateway.ask(request)
        tokens = response.input_tokens + response.output_tokens
        stored.update(calls_used=F("calls_used") + 1, tokens_used=F("tokens_used") + tokens)
        project.calls_used += 1
        project.tokens_used += tokens
        return response.message


def _plain_text(reply: str, is_last_chance: bool) -> str:
    if len(text := storable(reply).strip()) < _FEWEST_TEXT_CHARS:
        raise UnusableAnswer("it is empty, or far too short")
    return shorten(text, _MOST_TEXT_CHARS)


def _parsed(shape: type[A], reply: str) -> A:
    """Models wrap JSON in fences and remarks, and break lines inside its strings. None of that costs a repair."""
    if "{" not in reply:
        raise UnusableAnswer("it holds no JSON object")
    try:
        fields, _end = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
    except (ValueError, RecursionError) as error:
        raise UnusableAnswer(f"it is not valid JSON ({error})") from None
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}".lstrip(": ") for one in error.errors()[:5])
        raise UnusableAnswer("; ".join(problems).replace("Value error, ", "")) from None

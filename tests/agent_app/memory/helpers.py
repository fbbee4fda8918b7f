import json
from datetime import datetime, timedelta

from django.utils import timezone

from agent_app.memory.chat_log import ChatEntry, chat_log_import
from agent_app.models import Turn


def said_long_ago(*lines):
    """Imports lines of the form "2030-04-02 Ann: text"."""
    parts = ((line[:10], *line[11:].split(": ", 1)) for line in lines)
    return chat_log_import(ChatEntry(datetime.fromisoformat(f"{day}T12:00"), who, text) for day, who, text in parts)


def talked(*texts, ago=timedelta()):
    """Stores a finished turn for each text, as if the user had said it."""
    for position, text in enumerate(texts):
        at = timezone.now() - ago - timedelta(milliseconds=len(texts) - position)
        turn = Turn.objects.create(started_at_utc=at, finished_at_utc=at)
        turn.messages.create(role="user", content=text, at_utc=at)
        turn.messages.create(role="assistant", content="Noted.", at_utc=at)


def as_text(request):
    return json.dumps(request, ensure_ascii=False)


def tool_names(request):
    return [tool["function"]["name"] for tool in request.get("tools", [])]

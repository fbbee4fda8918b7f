import json
import threading

from agent_app.bot.inbox import Lane
from agent_app.bot.lanes import drain
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope
from schedule_app.models import Channel, ScheduleItem

JPEG = b"\xff\xd8\xff\xe0 a picture"
FORWARDED = {"forward_origin": {"type": "hidden_user", "sender_user_name": "Bob", "date": 1930000000}}


class PowerCut(BaseException):
    """No handler catches it, so nothing gets a chance to tidy up."""


def texts(messages):
    return "\n".join(message.text for message in messages)


def titles():
    return [item.title for item in ScheduleItem.objects.exclude(acknowledgment_status="cancelled").order_by("pk")]


def user_input(request):
    content = next(message for message in reversed(request["messages"]) if message["role"] == "user")["content"]
    text = content if isinstance(content, str) else content[0]["text"]
    return text.partition("[USER INPUT]\n")[2]


def results(request):
    return [json.loads(message["content"]) for message in request["messages"] if message["role"] == "tool"]


def tool_names(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def photo(telegram, content=JPEG):
    return [telegram.upload(b"thumbnail", width=90, height=60), telegram.upload(content, width=900, height=600)]


def drain_on_a_thread(user):
    def run():
        with user_scope(user):
            drain(Channel.TELEGRAM, Lane.TURN)

    user = User.objects.get(pk=user.pk)
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def store_only(phone, text=None, **extra):
    """The message reaches the inbox, and nobody has looked at it yet."""
    message_id = phone.telegram.say(phone.user_id, text, **extra)
    phone._poller.poll()
    phone.telegram.updates.clear()
    phone._work.clear()
    return message_id


def until(condition):
    pause = threading.Event()
    for _ in range(1000):
        if condition():
            return
        pause.wait(0.01)
    raise AssertionError("it never happened")

"""Trips told in plain words: "I land in New York on the 5th and am back on the 12th", “我5号到纽约，12号回来”."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.actions.settings import settings_apply
from agent_app.actions.trips import trip_cancel, trip_schedule
from agent_app.models import Trip
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.times import When, instant, local_day, wall_clock
from tasks_app.phrases import read_time
from tasks_app.phrases.zones import keeps_same_time, zone_of_place

_I = r"(?:(?:i|we)(?:'m|'ll|'re| am| are| will)? )?(?:be |am |will be )?"
_GO = r"(?:land(?:ing)? in|arriv(?:e|ing) in|(?:fly(?:ing)?|travell?(?:ing)?) to|(?P<vague>(?:go(?:ing)?|off) to|in))"
_BACK = r"(?:(?:come|coming|fly|flying|get|getting) )?(?:back(?: home)?|home|return(?:ing)?(?: home)?)"
_ENGLISH = re.compile(
    rf"(?P<before>.*?)\b{_I}{_GO} (?P<there>.+?)(?:[,;.]? (?:(?:and |then )*{_I}{_BACK}|until|till) (?P<back>.+))?"
)
_CHINESE = re.compile(
    r"(?:我们?)?(?P<before>.*?)(?:我们?)?(?:要|会|将)?(?:飞到|飞往|飞去|飞抵|抵达|到达|落地|飞|到|(?P<vague>去))"
    r"(?P<there>[^\d,，]+?)(?:出差|旅游|旅行|玩)?(?:[,，;； ]*(?:然后)?(?P<back>[\d下周星一二三四五六七八九十明后].*?)"
    r"(?:飞|再)?(?:回来|回国|回家|返回|返程|回程|回))?"
)
_HERE_NOW = re.compile(
    r"(?:(?:i|we)(?:'m|'re| am| are) (?:now )?(?:back )?in|"
    r"(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:arrived|landed) in) (?:the )?(?P<en>.+?)(?: now)?|"
    r"(?=我们?在|.*(?:现在在|已|刚|落地|抵达)|.*[了啦]$)"  # 回日本 and 到巴黎 are only plans.
    r"(?:我们?)?(?:现在|已经?|刚){0,3}(?:回到|到达|抵达|落地|[到回在])(?P<zh>.+?)[了啦]?"
)
# These name a zone, but after "I'm in" they are as likely a lesson, an everyday word or another place.
_NO_SURE_PLACE = re.compile(
    "french|german|british|zulu|eastern|central|mountain|pacific|north|south|west|世界|太平洋|"
    "christmas|easter|reunion|wake|midway|virgin|canary|jersey|victoria|cordoba|chatham|stanley"
)
_CANCEL = re.compile(r"(?:cancel|call off) (?:my|the) trip|取消(?:我的|这次)?(?:行程|旅行|出差)")
_BY_AIR = re.compile(r"\b(?:land|fly)|飞|落地")
_LONGEST = 200


def arrange_travel(action: Action, text: str, *, asked_at: datetime) -> bool:
    """Whether the words were about a trip. Anything else, or more, in them leaves them to the other readers."""
    if step := _step_asked_for(text, asked_at):
        step(action)
    return bool(step)


def tells_of_travel(text: str, *, asked_at: datetime) -> bool:
    """Whether `arrange_travel` has something to do."""
    try:
        return bool(_step_asked_for(text, asked_at))
    except InvalidInput:
        return False


def zone_arrived_in(text: str) -> ZoneInfo | None:
    if not (here := _HERE_NOW.fullmatch(_folded(text))):
        return None
    place = here["en"] or here["zh"]
    return None if _NO_SURE_PLACE.fullmatch(place) else zone_of_place(place)


def _folded(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split()).rstrip(".!。！")


def _step_asked_for(text: str, asked_at: datetime) -> Callable[[Action], object] | None:
    text = _folded(text)
    if _CANCEL.fullmatch(text) and (trip := Trip.objects.first()):
        return partial(trip_cancel, trip=trip)
    if zone := zone_arrived_in(text):
        return partial(_take_zone, zone=zone)
    match = len(text) <= _LONGEST and (_ENGLISH.fullmatch(text) or _CHINESE.fullmatch(text))
    if not match or (match["vague"] and not match["back"]):
        return None
    home = current_user().zone
    zone, rest = _destination(match["there"])
    if zone is None:
        if match["back"] and _BY_AIR.search(text) and not match["before"].startswith(("remind", "提醒")):
            raise InvalidInput(_("I have not set anything. Name a large city there, or a zone such as Europe/Paris."))
        return None
    arrives = _when(re.sub(r"\bfrom ", "", f"{match['before']} {rest}"), asked_at.astimezone(home))
    if arrives is None or keeps_same_time(zone, asked_at.astimezone(home)):
        return None
    returns = match["back"] and _when(match["back"], asked_at.astimezone(home))
    if returns and local_day(returns, home) <= local_day(arrives, home):  # "The 3rd" is the one after the arrival.
        returns = _when(match["back"], instant(arrives, home).astimezone(home))
    if match["back"] and not returns:
        raise InvalidInput(_("I have not set anything, because I could not tell when you are back."))
    return partial(trip_schedule, zone=zone, arrives=arrives, returns=returns or None)


def _take_zone(action: Action, zone: ZoneInfo) -> None:
    """A scheduled change back still stands."""
    user = current_user()
    if keeps_same_time(zone, action.now.astimezone(user.zone)):
        problem = _("I changed nothing: your time zone, %(zone)s, already keeps the time there.")
        raise InvalidInput(problem % {"zone": user.timezone})
    settings_apply(action, {"timezone": zone.key}, heading=_("✈️ Your time zone has changed"))


def _destination(words: str) -> tuple[ZoneInfo | None, str]:
    """The zone of the place that `words` begin with, and the words after it."""
    parts = words.split()
    for count in (3, 2, 1):
        if zone := zone_of_place(" ".join(parts[:count]).rstrip(",")):
            return zone, " ".join(parts[count:])
    return None, ""


def _when(words: str, now: datetime) -> When | None:
    """A time of day is left without a zone, since it is on the clock of the place that is reached."""
    reading = read_time(words.strip(), now=now)
    if reading.at is None or reading.rest or reading.recurrence_rule or reading.intent == "reminder":
        return None
    return wall_clock(reading.at, current_user().zone) if isinstance(reading.at, datetime) else reading.at

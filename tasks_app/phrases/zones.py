"""Time zones named in a sentence."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from tasks_app.phrases.parts import Parts
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules(r"(?<![a-z])(?:{})(?![a-z])")

# People write EST all year for New York's time, so both seasons' names follow the place.
_NAMES = {
    "UTC": "utc|gmt|zulu|世界|格林尼治|格林威治",
    "Asia/Shanghai": "china|beijing|北京|上海|中国|国内",
    "Asia/Hong_Kong": "hkt|香港",
    "Asia/Taipei": "taiwan|台北|台湾",
    "Asia/Tokyo": "jst|japan|东京|日本",
    "Asia/Seoul": "kst|korea|首尔|韩国",
    "Asia/Singapore": "sgt|新加坡",
    "Asia/Bangkok": "thailand|曼谷|泰国",
    "Asia/Kolkata": "india|delhi|mumbai|印度",
    "Asia/Dubai": "迪拜",
    "Europe/Moscow": "msk|莫斯科",
    "Europe/Berlin": "cet|cest|central european|german|柏林|德国|中欧",
    "Europe/Paris": "french|巴黎|法国",
    "Europe/London": "bst|uk|british|伦敦|英国",
    "America/New_York": "et|est|edt|eastern|ny|nyc|boston|纽约|美东|美国东部",
    "America/Chicago": "ct|cdt|central|芝加哥|美中",
    "America/Denver": "mt|mst|mdt|mountain",
    "America/Los_Angeles": (
        "pt|pst|pdt|pacific|la|sf|california|seattle|san francisco|洛杉矶|旧金山|西雅图|加州|美西|太平洋"
    ),
    "America/Toronto": "多伦多",
    "America/Vancouver": "温哥华",
    "Australia/Sydney": "aest|aedt|悉尼|墨尔本",
    "Pacific/Auckland": "nzst|nzdt|新西兰|奥克兰",
}
_ZONES = {name: zone for zone, names in _NAMES.items() for name in names.split("|")}
_UNKNOWN = Parts(unknown_zone=True)
_PLACE = (
    r"(?!(?:my|our|the|a|this|that|on|in|for|to|at|it|s|some|any|every|each|next|lunch|[ap]m) )"
    r"(?:(?:new|los|hong|sao|san|kuala|buenos|mexico|cape) )?[a-z]{2,14}"
)
_ACTIVITY = "(?:开会|会议|截止|上课|开始|结束|出发|提醒|面试|考试|起飞|上班|下班|吃药|吃饭|休息|确认|预约)"
_AREAS = ("Asia", "Europe", "America", "Australia", "Africa", "Pacific", "Atlantic", "Indian")
_ABBREVIATIONS = [name for name in _ZONES if re.fullmatch("[a-z]{1,3}t|utc|msk", name)]


def keeps_same_time(zone: tzinfo, now: datetime) -> bool:
    """Whether the zone's clocks agree with those of `now` all year."""
    samples = (now + timedelta(weeks=week) for week in range(53))
    return all(sample.astimezone(zone).utcoffset() == sample.utcoffset() for sample in samples)


def zone_of_place(name: str) -> ZoneInfo | None:
    """`name` is in lower case: a city, a country with one zone, or an IANA name."""
    return _find(name) if name not in _ABBREVIATIONS and re.fullmatch(r"[\w /]{2,40}", name) else None


def _find(name: str) -> ZoneInfo | None:
    if name in _ZONES:
        return ZoneInfo(_ZONES[name])
    key = name.title().replace(" ", "_")
    for candidate in [key] if "/" in key else [f"{area}/{key}" for area in _AREAS]:
        try:
            return ZoneInfo(candidate)
        except (KeyError, OSError):
            continue
    return None


@rules.reads(r"(?:utc|gmt) ?([+-])(\d\d?)(?::?(\d\d))?")
@rules.reads(r"(?<=:\d\d) ?(\+|(?<=:\d\d:\d\d)-)(\d\d):?(\d\d)")
def utc_offset(sign: str, hours: str, minutes: str | None) -> Parts:
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return Parts(zone=timezone(-offset if sign == "-" else offset))


@rules.reads(rf"(?:in |按照?)?({any_of(_ZONES)})(?:(?: standard| daylight| summer)? time(?: ?zone)?|时间|时区)")
@rules.reads(rf"(?:in )?({any_of(name for name in _ABBREVIATIONS if len(name) > 2)})")
@rules.reads(
    rf"({any_of(_ABBREVIATIONS)}|eastern|pacific|central)(?! [a-z]*(?:scan|park|station|session))", Weight.AFTER
)
@rules.reads(rf"(?:in )?({any_of(area.lower() for area in _AREAS)}/[a-z_]{{3,20}})")
@rules.reads(rf"(?:in )?({_PLACE}) time(?: ?zone)?", Weight.AFTER)
def named_zone(name: str) -> Parts:
    zone = _find(name)
    return Parts(zone=zone) if zone else _UNKNOWN


@rules.reads(rf"(?<!\d )(?<![\d ][ap]m )({_PLACE}) time(?=,? (?:at )?\d)", Weight.BESIDE)
def zone_before_clock(name: str) -> Parts | None:
    """Here an unknown name is more likely to be the title: "story time at 7"."""
    zone = _find(name)
    return Parts(zone=zone) if zone else None


rules.means("东八区", Parts(zone=ZoneInfo("Asia/Shanghai")))
rules.means("(?:my|our) time|本地时间", Parts(), Weight.BESIDE)
rules.means("cst|ist|eet|eest|akst|hst|awst|acst|(?:his|her|their|local) time|time ?zone|时区", _UNKNOWN)
rules.means("(?:当地|那边|美国|欧洲|澳洲|澳大利亚|加拿大|俄罗斯)时间|[东西][一二三四五六七九十]{1,2}区", _UNKNOWN)
rules.means("(?:london|tokyo|beijing|new york|paris|berlin|sydney|singapore)(?=$|[,.)]| to)", _UNKNOWN, Weight.AFTER)
rules.means(rf"[\u3400-\u9fff]{{2}}(?<!{_ACTIVITY})(?<![的个段点些有没定抽找])时间", _UNKNOWN, Weight.BESIDE)

"""Finds, in Chinese or English, the sentences of a reply that speak of storing or reminding.

These are plain word lists, and need not be exact: a doubted reply is never withheld. See `claim_check`.
"""

import re
from dataclasses import dataclass

from agent_app.conversation.quick_replies import split_choices

_FLAGS = re.IGNORECASE | re.ASCII
_MADE = re.compile(
    r"\b(?:set|added|created|scheduled|booked|(?:remind|ping|nudge|wake|notify) you|on your (?:list|calendar))\b|"
    r"'ll get a remind|(?:提醒|叫|喊|通知)[你您](?!一下)|收到.{0,6}提醒|设[置定好]|创建|添加|[加放][入到进]|安排",
    _FLAGS,
)
_CHANGED = re.compile(
    r"\b(?:saved|updated|changed|moved|rescheduled|deleted|removed|cancell?ed|marked|snoozed|noted|a note|renamed|"
    r"pushed|postponed|forgotten|cleared|ticked|completed|done|gone|I'll remember|"
    r"skipped|paused|resumed|logged|recorded|restored|undone)\b|"
    r"记[录下住]|保存|更新|[改换调挪][到成为整期]|切换|推迟|删|取消|标记|完成|关闭|停止|清空|忘掉|搞定|跳过|暂停|恢复|撤销",
    _FLAGS,
)
_CEASED = re.compile(r"(?:won't|stop) remind|no more .{0,20}reminders|不会?再提醒", _FLAGS)
_OURS = re.compile(
    r"\bI(?:'ve|'ll| have| will)?\b|\byour\b|remind|\btask|^\W*(?:added|scheduled)|"
    r"我|^\W*已|记[住下]|提醒|任务|日程|邮箱",
    _FLAGS,
)
_DEMURS = re.compile(
    r"\b(?:not|cannot|unable|failed|nothing|no \w+ is|sorry|passed|if|tell me|give me|tap)\b|n't\b(?! worry| let)|"
    r"没(?!问题)|不能|无法|不了|失败|抱歉|(?<!跳)过了|如果|告诉我|确认之|点击|可以帮",
    _FLAGS,
)
_CLAUSE = re.compile(r"[^,，;；—✅]+")
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\S))+[.!?。！？]*")
_QUOTED = re.compile(r'“[^”]*”|「[^」]*」|"[^"]*"|```.*?```', re.DOTALL)


@dataclass(frozen=True)
class Claim:
    sentence: str
    is_of_existence: bool  # That something is set, which the schedule can bear out. Otherwise, that it was changed.
    is_loose: bool = False  # It names neither Amaya nor what Amaya keeps, and may be about the world.


def find_claims(reply: str, *, after_request: bool) -> list[Claim]:
    words, choices = split_choices(reply.replace("’", "'").replace("*", ""))
    sentences = [] if choices else _SENTENCE.findall(_QUOTED.sub("it", words))
    claims = filter(None, (_claim_in(sentence.strip()) for sentence in sentences))
    return [claim for claim in claims if after_request or not claim.is_loose]


def goes_along(reply: str) -> bool:
    """Whether it neither asks nor refuses. After a request, any such reply reads as a promise."""
    words, choices = split_choices(reply.replace("’", "'"))
    return not (choices or re.search("[?？]", words) or _DEMURS.search(words))


def reports_success(reply: str) -> bool:
    """Whether it says that something is done, and lets on nowhere that something else is not."""
    return bool(find_claims(reply, after_request=True)) and not _DEMURS.search(reply.replace("’", "'"))


def _claim_in(sentence: str) -> Claim | None:
    clauses = _CLAUSE.findall(sentence)
    for clause in clauses[:-1] if sentence.endswith(("?", "？")) else clauses:
        changed = _CEASED.search(clause) or _CHANGED.search(clause)
        found = changed or _MADE.search(clause)
        if _DEMURS.search(clause[: found.start()] if found else clause):
            return None
        if found:
            return Claim(sentence, is_of_existence=not changed, is_loose=not _OURS.search(clause.strip()))
    return None

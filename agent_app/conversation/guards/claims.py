"""Finds, in Chinese or English, where a reply says that something has been stored or will be sent.

Patterns rather than a second model call: the check runs on every reply, and must cost nothing and never be down.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent_app.conversation.quick_replies import split_choices


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.ASCII)


_MADE = r"(?:set(?! out| aside)|added|created|scheduled|booked|put(?=.{0,40}\b(?:(?:on|in|into) your|down))|pencill?ed)"
_ALTERED = (
    r"(?:saved|updated|changed|moved|rescheduled|deleted|removed|cancell?ed|marked|snoozed|noted|recorded|logged|"
    r"attached|renamed|postponed|pushed|forgotten|cleared|switched|undone|skipped|stored|turned (?:\w+ )?(?:on|off)|"
    r"(?:ticked|checked|crossed) (?:\w+ )?off|made a note|(?:written|wrote|jotted) (?:\w+ )?down)"
)
_DID = rf"(?:{_MADE}|{_ALTERED})\b"
_DO = r"(?:set|add|create|schedule|save|update|change|move|reschedule|delete|remove|cancel|mark|snooze|note|record)"
_OURS = r"(?:reminders?|tasks?|alarms?|your (?:\w+ )?events?|to-?dos?|settings?|time ?zone|email address|your email)"
_ADVERBS = r"(?: (?:just|already|also|now|all|successfully|(?:gone|went) \w+ and))*"
_MADE_ZH = r"(?:设置|设定|设好|设|定好|定|创建|新建|建好|建|添加|加入|加到|加进|加好|加上|放进|安排|排好|排进)"
_ALTERED_ZH = (
    r"(?:记录|记下|记住|记好|记到|记在|记上|保存|存好|更新|修改|更改|改|调整|调到|推迟|延后|提前到|挪|移到|移除|删除|删|"
    r"取消|标记|标为|勾掉|撤销|关闭|关掉|停止|停掉|开启|切换|换成|清空|跳过|忘掉|附到|附加)"
)
_DID_ZH = rf"(?:{_MADE_ZH}|{_ALTERED_ZH})"
_OURS_ZH = r"(?:提醒|任务|日程|闹钟|待办|时区|邮箱|优先级)"

_DONE = _any_of(
    rf"\bI(?:'ve| have)?{_ADVERBS} {_DID}",
    rf"\b{_OURS}\b.{{0,50}}(?: is| are|'s| has been| have been){_ADVERBS} {_DID}",
    rf"^(?:your |the |new |daily |weekly )*(?:{_OURS}|event|email){_ADVERBS} (?:{_DID}|completed$)",
    r"^(?:added|saved) (?:it )?(?:to|in) your\b|^(?:re)?scheduled for\b|^marked (?:it )?as\b|^moved to \d",
    r"^已经?(?:记录|添加|加入|保存|创建|标记|设置(?!的))",
    rf"(?:已经?|刚刚?)(?:帮|给|为|替)[你您].{{0,25}}{_DID_ZH}",
    rf"^已经?(?:[把将].{{0,25}}{_DID_ZH}|{_DID_ZH}[为到成])",
    rf"我(?:已经?|刚刚?|刚才|之前).{{0,25}}{_DID_ZH}",
    rf"(?:(?:帮|给|为|替)[你您]|我把).{{0,25}}{_DID_ZH}.{{0,25}}[了啦]",
    rf"{_OURS_ZH}.{{0,12}}(?:已经?{_DID_ZH}|{_DID_ZH}(?:好了|好啦|成功|完成))",
    rf"(?<![你您])已经?(?:成功)?(?:[把将].{{0,25}})?{_DID_ZH}.{{0,25}}{_OURS_ZH}",
    r"(?<![你您])(?:记下|记住|记好|记上|设好|设置好|定好|安排上|加好)[了啦](?!要)",
)
# After a request these report a write. Anywhere else they are likelier to be about the world.
_DONE_IF_ASKED = _any_of(
    rf"^(?:\w+ )?{_DID}(?! together| up)",
    rf"\b{_OURS} (?:is (?:on|off|gone|in)\b|(?:was|were){_ADVERBS} {_DID})",
    rf"\bha(?:s|ve) been{_ADVERBS} {_DID}",
    r"^(?:(?:it's|that's|you're|all|consider it) )*(?:done|set|sorted|gone)$",
    rf"(?<![你您])已经?(?:成功)?(?:[把将].{{0,25}})?(?:{_DID_ZH}|完成)",
    rf"{_OURS_ZH}.{{0,4}}{_DID_ZH}.{{0,12}}[了啦]$",
    r"^(?:都|全部|已经?)?搞定|(?:安排好|删掉|删除|取消|加上|加进去|^改好)[了啦]$",
    r"(?:(?:改|挪|推迟|调|加)[到成]|[放加]进).{1,15}[了啦]$",
)
# A proposal may say this too, of the event on a poster.
_STANDS = _any_of(rf"(?:\bis|\bare|'s){_ADVERBS} (?:{_DID}|on your (?:list|calendar|schedule))")
_WILL_REMIND = _any_of(
    r"\bI(?:'ll| will|'m going to| shall)(?: \w+){0,3} (?:remind|ping|nudge|alert|notify|wake|buzz) you\b",
    r"\bI(?:'ll| will) (?:let you know|message you|check in) (?:at|in|on|tomorrow)\b",
    r"\bI(?:'ll| will) (?:send|give) you a (?:reminder|nudge|ping|heads.up)",
    r"\byou(?:'ll| will) (?:be (?:reminded|notified)|(?:get|receive) (?:a|the|your) (?:reminder|notification))",
    r"^(?:will remind|reminding) you\b",
    r"(?:会|将|到时候?|准时|[点分半后前早晚天]|\d).{0,20}(?:提醒|叫|喊|通知)(?:醒)?[你您]",
    r"[你您][会将].{0,15}收到.{0,6}提醒",
)
_WILL_DO = _any_of(
    rf"\bI(?:'ll| will) (?:{_DO}|put (?:\w+ ){{1,4}}(?:on|in) your|remember|keep that in mind|make a note)\b",
    rf"我会记[住得]|(?:这就|马上|现在就)(?:帮|给|为)?[你您]?{_DID_ZH}",
)
# The one denial that reports a write.
_CEASED = _any_of(
    r"\bI(?:'ll stop| won't| will not| will stop| will no longer) (?:remind|bother|nag)",
    r"\bno more (?:\w+ )?reminders\b|不会?再(?:提醒|叫|打扰)[你您]",
)
_ABOUT_NEW = _any_of(
    rf"\b{_MADE}\b", r"\bremind|\bnotif|\b(?:ping|nudge|alert|wake|buzz)\b", _MADE_ZH, "提醒|叫|喊|通知"
)
_ABOUT_OLD = _any_of(rf"\b{_ALTERED}\b", _ALTERED_ZH)
_DENIED = _any_of(
    r"\b(?:not|never|cannot|unable|failed|nothing)\b|n't\b(?! forget| worry)|\bno (?:\w+ )?(?:reminder|task|event)",
    r"没有?(?!问题)|未(?!来)|不会(?!忘)|不能|无法|不了|不再|失败",
)
_SUPPOSED = _any_of(
    r"\b(?:if|once|unless|whenever|until you|(?:when|after) you|tell me|give me|let me know|just say)\b",
    r"\b(?:for example|tap|confirm)\b",
    r"如果|要是|假如|的话|确认之?后|请[你您]?确认|点击|点一?下?.{0,4}确认|告诉我|说一声|只要|直到|比如|例如",
)
_OFFERED = _any_of(r"\b(?:I can|I could|would)\b", r"可以|我能|要不要|是否|需要我|建议|提醒[你您]一[下句]|想提醒")
_OF_WRITING = _any_of(
    r"\b(?:draft|poem|story|essay|paragraph|sentence|wording|version|translation|typos?|code|outline|below)\b",
    r"草稿|文案|句子|措辞|段落|语气|版本|错别字|译文|代码|大纲|润色",
)
_ASIDE = _any_of(r"anything else|what else|what's next", r"还有|还需要|别的|其他|其它")
_HOLDS_UP = _any_of(
    r"\b(?:ok(?:ay)?|right|correct|sounds?|works?|shall|should|go ahead|mean|when|which|time|day|or|what for)\b",
    r"[以好行对适]吗|^需?要吗|怎么样|如何|确[认定]|是[不否指]|还是|几点|时候|时间|多久|哪|设置?提醒",
)
_ANCHOR = _any_of(
    rf"\b(?:{_OURS}|your|it|that|them|everything|note|remember|marked|memory|list|calendar)\b",
    _OURS_ZH,
    "^已|记|[你您]的|它",
)
_SUBJECT = _any_of(r" (?:not )?(?:to|so|about) ", r"(?<=提醒[你您])(?!一[下句]|的话)|(?<=[叫喊][你您])")
_CLAUSE_BREAK = re.compile(r"[,，;；—–~～\u2600-\u27bf\U0001f300-\U0001faff]| - |\bbut\b|但是?")
_ASSENT = _any_of(
    r"^\W*(?:ok(?:ay)?|sure|will do|(?:you )?got it|no problem|noted|of course|alright|absolutely|certainly)\b",
    r"^\W*(?:好[的嘞哒呀，。！]|好$|没问题|收到|行[，。！]|放心|明白|嗯|知道了|包在我)",
    r"count on me|leave it (?:to|with) me|^[👌👍✅]",
    r"\d:\d\d|\d ?[ap]m\b|[\d一二两三四五六七八九十]点",
)
_REGRET = _any_of(r"sorry|\bpassed\b|\bpast\b", r"抱歉|对不起|过了|过去|不行")
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\S))+[.!?。！？]*")
_QUOTED = re.compile(r'“[^”]*”|「[^」]*」|"[^"]*"|```.*?```', re.DOTALL)


@dataclass(frozen=True)
class Claim:
    sentence: str
    is_of_existence: bool  # That something is set, which the schedule can bear out. Otherwise, that it was changed.
    is_loose: bool = False  # It may only describe the job, or the answer itself: "I've created a short routine".


def find_claims(reply: str, *, after_request: bool) -> list[Claim]:
    words, choices = split_choices(reply.replace("’", "'").replace("*", ""))
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(_QUOTED.sub("it", words))]
    questions = [_clauses(sentence)[-1] for sentence in sentences if _is_question(sentence)]
    # Beside a question that holds it up, "I'll remind you at eight" is a proposal.
    proposes = bool(choices) or any(_HOLDS_UP.search(q) if after_request else not _ASIDE.search(q) for q in questions)
    patterns = [_DONE, _DONE_IF_ASKED] if after_request else [_DONE]
    if not proposes:
        patterns += [_WILL_REMIND, _WILL_DO, *([_STANDS] if after_request else [])]
    if after_request and not proposes and (ceased := _CEASED.search(words)):
        return [Claim(ceased[0], is_of_existence=False)]
    return [claim for sentence in sentences for claim in _claims_in(sentence, patterns)]


def goes_along(reply: str) -> bool:
    """Whether it agrees or repeats a time, with no question or refusal. After a request, that reads as a promise."""
    words, choices = split_choices(reply)
    return not (choices or re.search("[?？]", words) or _demurs(words)) and bool(_ASSENT.search(words))


def reports_success(reply: str) -> bool:
    """Whether it says that something is done, and lets on nowhere that something else is not."""
    return bool(find_claims(reply, after_request=True)) and not _demurs(reply)


def _demurs(words: str) -> bool:
    return any(pattern.search(words.replace("’", "'")) for pattern in (_DENIED, _REGRET, _SUPPOSED))


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "吗"))


def _clauses(sentence: str) -> list[str]:
    return [re.sub(r"^\W+|\W+$", "", clause[:500]) for clause in _CLAUSE_BREAK.split(sentence)]


def _claims_in(sentence: str, patterns: list[re.Pattern[str]]) -> Iterator[Claim]:
    """From the clauses that state something, rather than ask, deny, offer or suppose it."""
    clauses = _clauses(sentence)
    for clause in clauses[:-1] if _is_question(sentence) else clauses:
        match = next(filter(None, (pattern.search(clause) for pattern in patterns)), None)
        frame = _without_subject(clause, match.end()) if match else clause
        if _SUPPOSED.search(frame):
            return
        if match and not (_DENIED.search(frame) or _OFFERED.search(frame) or _OF_WRITING.search(frame)):
            is_of_existence = bool(_ABOUT_NEW.search(frame)) and not _ABOUT_OLD.search(frame)
            yield Claim(sentence, is_of_existence, is_loose=match.re is _WILL_REMIND or not _ANCHOR.search(clause))


def _without_subject(clause: str, claim_end: int) -> str:
    """In "I'll remind you not to confirm", the last words are the user's business, and take nothing back."""
    subject = _SUBJECT.search(clause, claim_end)
    return clause[: subject.start()] if subject else clause

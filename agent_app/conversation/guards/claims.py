"""How a reply sounds, in Chinese or English. It need not be exact, since a doubted reply is still shown."""

import re

from agent_app.conversation.quick_replies import split_choices

# A promise says that something will ring, which the schedule can bear out. The rest say that something was written.
_STORING = re.compile(
    r"(?P<promise>\b(?:remind|ping) you\b|\b(?:reminder|it)\b.{0,12} set\b|\bset (?:it|a rem)|"
    r"提醒[你您](?!一下)|叫[你您](?![^，。]{4})|设[置好])|"
    r"(?:^|, |\b(?:I|I've|your .{0,24}|email|zone) |^task )(?:(?:just|now|been|gone \w+ and) )?"
    r"(?:added|scheduled|saved|updated|(?:re)?moved|deleted|marked|cancelled|logged|paused|snoozed|ticked|forgotten)\b|"
    r"^done\b|^(?:all )?set[.!]|"
    r"\b(?:task|reminder) (?:created|completed)|\bcreated \w+ (?:task|rem)|'ll remember|\ba note\b|'s gone|"
    r"记[住下][了啦的]|创建(?!.*？$)|取消啦|清空了|"
    r"(?:^|[，！”我])(?:任务|日程|邮箱|时区|优先级)?已.{0,6}(?:[加记换调删存停忘]|改[到成]|安排|取消|更新|完成)",
    re.IGNORECASE | re.ASCII,
)
_ALREADY_SET = re.compile(r"\breminder (?:has been )?set[.!]|已设[置好]", re.IGNORECASE)  # No proposal says so.
_DEMURS = re.compile(
    r"\b(?:not|cannot|nothing|no rem\w+|sorry|failed|passed|if|tap)\b|n't (?!worry|let|remind)|"
    r"没(?!问题)|不[能了]|无法|抱歉|失败|如果|点击|确认之",
    re.IGNORECASE,
)


def storing_words(reply: str) -> re.Match[str] | None:
    """Where it speaks of storing, unless it is a proposal or has just said no."""
    words, choices = split_choices(reply.replace("’", "'"))
    found = None if choices and not _ALREADY_SET.search(words) else _STORING.search(words)
    return found if found and not _DEMURS.search(words[: found.end()]) else None


def goes_along(reply: str) -> bool:
    """Whether it neither asks nor refuses. After a request, any such reply reads as a promise."""
    words, choices = split_choices(reply.replace("’", "'"))
    return not (choices or re.search("[?？]", words) or _DEMURS.search(words))


def reports_success(reply: str) -> bool:
    """Whether it says that something is done, and lets on nowhere that something else is not."""
    return bool(storing_words(reply)) and not _DEMURS.search(reply.replace("’", "'"))

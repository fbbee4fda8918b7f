"""The event log's codes, in the reader's language. A type reads as its subject, then what happened to it."""

from django.utils.translation import gettext_lazy as _

_SUBJECTS = {
    "calendar": _("Calendar"),
    "channel": _("Channel"),
    "contact": _("Contact"),
    "conversation": _("Conversation"),
    "delivery": _("Delivery"),
    "fact": _("Memory"),
    "facts": _("Memory"),
    "feed": _("Calendar feed"),
    "group": _("Group"),
    "habit": _("Habit"),
    "list": _("List"),
    "memory": _("Memory"),
    "message": _("Message"),
    "occurrence": _("Task"),
    "plan": _("Plan"),
    "proactive": _("Message"),
    "project": _("Project"),
    "reminder": _("Reminder"),
    "settings": _("Settings"),
    "stock": _("Stock"),
    "sync": "CalDAV",
    "task": _("Task"),
    "tidying": _("Memory"),
    "token": _("API tokens"),
}
_HAPPENINGS = {
    **dict.fromkeys(["created", "remembered", "subscribed", "account_added"], _("Added")),
    **dict.fromkeys(["changed", "updated", "set", "renewed", "repaired", "corrected", "revised"], _("Changed")),
    **dict.fromkeys(["address_changed", "hours_changed", "file_changed", "file_edited"], _("Changed")),
    **dict.fromkeys(["deleted", "removed", "revoked", "unsubscribed", "forgotten", "retired"], _("Removed")),
    "calendar_removed": _("Removed"),
    "notice": _("Needs a look"),
    **dict.fromkeys(["failed", "refresh_failed", "unreadable"], _("Failed")),
    **dict.fromkeys(["undone", "change_undone", "unlogged"], _("Undone")),
    **dict.fromkeys(["compacted", "tidied", "merged", "promoted", "released"], _("Tidied")),
    **dict.fromkeys(["open", "reopened", "restored", "restarted", "section_reopened"], _("Opened again")),
    **dict.fromkeys(["accepted", "agreed", "approved"], _("Accepted")),
    **dict.fromkeys(["sent", "told"], _("Sent")),
    **dict.fromkeys(["cancelled", "withdrawn"], _("Cancelled")),
    **dict.fromkeys(["done", "finished"], _("Done")),
    "acknowledged": _("Acknowledged"),
    "declined": _("Declined"),
    "escalated": _("Escalated"),
    "false_claim": _("A false claim was caught"),
    "imported": _("Imported"),
    "invited": _("Invited"),
    "left": _("Stepped down"),
    "missed": _("Missed"),
    "moved": _("Moved to another time"),
    "outlined": _("Outlined"),
    "paused": _("Paused"),
    "refreshed": _("Refreshed"),
    "renamed": _("Renamed"),
    "resumed": _("Resumed"),
    "retried": _("Tried again"),
    "skipped": _("Skipped"),
    "served_without_model": _("Answered without a model"),
    "snoozed": _("Snoozed"),
    "started": _("Begun"),
    "times_learned": _("Times learned"),
    "unanswered": _("Unanswered"),
    "zone_left": _("Left a time zone"),
}
_ACTORS = {
    "admin": _("In the admin"),
    "api": "API",
    "bot": _("In chat"),
    "contact": _("By a contact"),
    "email": _("By email"),
    "mcp": "MCP",
    "operator": _("On the command line"),
    "project": _("By a project"),
    "push": _("From a notification"),
    "scheduler": _("Automatically"),
    "system": _("Automatically"),
}


def type_in_words(event_type: str) -> str:
    subject, _separator, rest = event_type.partition("_")
    if subject in _SUBJECTS:
        return f"{_SUBJECTS[subject]} · {_HAPPENINGS.get(rest, rest.replace('_', ' '))}"
    return str(_HAPPENINGS.get(event_type, event_type.replace("_", " ")))


def actor_in_words(actor: str) -> str:
    return str(_ACTORS.get(actor, actor))

"""/export, and the buttons under a file that waits to be imported. Readers and writers load on first use."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.transfer.chat_files import parcel_create
from agent_app.transfer.models import Parcel
from amaya_site.errors import InvalidInput
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape

_MOST_BYTES = 50_000_000  # Telegram's limit for what a bot sends.
_OTHER_NAMES = {
    "": "json",
    "ical": "ics",
    "icalendar": "ics",
    "calendar": "ics",
    "日历": "ics",
    "excel": "csv",
    "表格": "csv",
}


@command("export", gettext_lazy("Download your data"), order=80, atomic=False)
def export_command(request: Request, text: str) -> Outgoing:
    name = text.lower().lstrip(".")
    return _exported(request, _OTHER_NAMES.get(name, name))


@button("export", atomic=False)
def export_button(request: Request, format: str) -> None:
    request.show(_exported(request, format))


@button("import")
def import_button(request: Request, parcel_id: str, date_order: str) -> None:
    from agent_app.transfer.chat import import_accept

    import_accept(parcel_id=parcel_id, date_order=date_order)


@button("import_no")
def decline_button(request: Request, parcel_id: str) -> None:
    from agent_app.transfer.chat import import_decline

    import_decline(parcel_id=parcel_id, now=request.now)


def _exported(request: Request, format: str) -> Outgoing:
    from agent_app.transfer.exporting import ExportFormat, export

    file = export(format, now=request.now)
    if len(file.content) > _MOST_BYTES:
        raise InvalidInput(_("The export is too large for Telegram. Download it from the admin, or use export_data."))
    parcel = parcel_create(content=file.content, name=file.file_name, state=Parcel.State.OUTGOING, now=request.now)
    captions: dict[str, str] = {
        ExportFormat.JSON: _("Everything I keep about you. Send this file to any Amaya to bring it back."),
        ExportFormat.ICS: _("Your tasks and reminders, for a calendar app."),
        ExportFormat.CSV: _("Your tasks and reminders, for a spreadsheet."),
    }
    others = [Button(str(other.label), f"export:{other.value}") for other in ExportFormat if other != format]
    return Outgoing(escape(captions[format]), [others], file=parcel.file, file_name=parcel.name)

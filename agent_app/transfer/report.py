"""What an import did, or in a dry run would do."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.text import one_line, shorten
from tasks_app.services.undo import Change

# Takes how many entries are done, and how many there are.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Remark:
    where: str
    reason: str

    def __str__(self) -> str:
        return _("%(where)s: %(reason)s") % asdict(self) if self.where else self.reason


@dataclass
class Report:
    format: str
    dry_run: bool = False
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)  # On what was imported, but not quite as it was written.
    change: Change = field(default_factory=list, repr=False, compare=False)  # What Undo would take back.
    # The entries that it set out to write, and what their marks said before. Undo puts those back too.
    marks: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    receipt_id: str = field(default="", compare=False)
    # Other rows that it added: the model's label, the key, and a digest by which to tell a later edit, if any counts.
    rows: list[tuple[str, Any, str]] = field(default_factory=list, repr=False, compare=False)
    files: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # A digest of each, by name.
    settings: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)  # `before` and `after`.
    in_parts: bool = field(default=False, compare=False)  # Undo takes back what it can, rather than all or nothing.
    parcel_id: str = field(default="", compare=False)  # What Undo needs is in this file, being too much for a receipt.

    @property
    def can_undo(self) -> bool:
        return bool(self.change or self.rows or self.files or self.settings)

    @property
    def undo_data(self) -> dict[str, Any]:
        if self.parcel_id:
            return {"parcel": self.parcel_id}
        return {name: getattr(self, name) for name in ("change", "marks", "rows", "files", "settings", "in_parts")}

    @property
    def refused_everything(self) -> bool:
        return bool(self.skipped) and not (self.added or self.updated or self.unchanged)

    def skip(self, where: str, reason: object) -> None:
        self.skipped.append(Remark(where, one_line(str(reason))))

    def note(self, where: str, reason: object) -> None:
        self.notes.append(Remark(where, one_line(str(reason))))

    def note_invalid(self, where: str, name: str, value: str) -> None:
        self.note(where, _("“%(value)s” is not a valid %(name)s.") % {"value": value[:60], "name": name})

    def summary(self) -> str:
        counts = _("%(added)d new, %(updated)d updated, %(unchanged)d already there, %(skipped)d skipped") % {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "skipped": len(self.skipped),
        }
        if self.removed:
            counts += _(", %(count)d removed") % {"count": self.removed}
        frame = (
            _("%(format)s, dry run: %(counts)s. Nothing was saved.") if self.dry_run else _("%(format)s: %(counts)s.")
        )
        return frame % {"format": self.format, "counts": counts}

    def lines(self) -> list[str]:
        return [
            self.summary(),
            *(_("Skipped: %(remark)s") % {"remark": remark} for remark in self.skipped),
            *(_("Note: %(remark)s") % {"remark": remark} for remark in self.notes),
        ]


def place(line: int, title: str = "") -> str:
    """Names an entry so that its owner can find it in the file."""
    where = _("line %(number)d") % {"number": line}
    return f"{where} “{shorten(one_line(title), 60)}”" if title.strip() else where

"""Keeps a form that was left open from taking back what has changed since, in chat or in another tab.

Each form carries a digest of every value that it showed. When it comes back, a field that was not touched takes what is
stored now, and one that was changed on both sides is a conflict, which is shown once with both values.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from amaya_site.console.display import NOTHING
from amaya_site.console.fields import with_plain_newlines

F = TypeVar("F", bound=forms.BaseForm)
Inputs = list[str]  # A field's text, or its date, its time and its words.
Digests = dict[str, str]  # By field name.

OPENED_AS = "opened_as"
SHOWN_IN_ZONE = "shown_in_zone"
_CLOCK_PARTS = ("_1", "_2")  # A `WhenWidget` has the date first, then the time, then the words.
_MAIN = "form"  # The form's own key. An inline row's is its id.


def opened_as(form: forms.BaseForm, formsets: Iterable[forms.BaseInlineFormSet] = ()) -> str:
    """The value of the hidden field."""
    rows = {str(row.instance.pk): _digests(row) for formset in formsets for row in formset.initial_forms}
    return json.dumps({_MAIN: _digests(form), **rows})


class Merge:
    """`data` is what was posted, brought up to date with `form` and `formsets`, which are unbound and just read."""

    def __init__(
        self, posted: QueryDict, form: forms.BaseForm, formsets: Iterable[forms.BaseInlineFormSet] = ()
    ) -> None:
        self.data = posted.copy()
        self.conflicts: dict[str, str] = {}  # What to say, by the field's name in the page.
        self._posted = posted
        if OPENED_AS not in posted:
            return
        self._shown = _read(posted.get(OPENED_AS, ""))
        self._merge_form(form, self._shown.get(_MAIN, {}), posted_as=form.prefix)
        for formset in formsets:
            self._merge_rows(formset)

    def _merge_form(self, form: forms.BaseForm, shown: Digests, *, posted_as: str | None) -> None:
        for field in _editable(form):
            typed, stored = self._typed(field, posted_as), _stored(field)
            is_newer = shown.get(field.name) != _digest(stored)
            is_touched = shown.get(field.name) != _digest(typed)
            if is_newer and not is_touched:
                self._put(field, field.html_name, stored)
            elif form.prefix:  # A row's number may have changed.
                self._put(field, field.html_name, typed)
            if is_newer and is_touched and _digest(typed) != _digest(stored):
                self.conflicts[field.html_name] = _(
                    "This has changed since you opened it. It is now “%(stored)s”, and you gave “%(typed)s”. "
                    "Save again to keep what is in the field."
                ) % {"stored": _in_words(field, stored), "typed": _in_words(field, typed)}

    def _merge_rows(self, formset: forms.BaseInlineFormSet) -> None:
        """Numbers the rows afresh: first those that are stored now, then those to add."""
        prefix, blank, id_name = str(formset.prefix), formset.empty_form, formset.model._meta.pk.name
        count = self._posted.get(f"{prefix}-TOTAL_FORMS", "")
        places = [
            f"{prefix}-{index}" for index in range(min(int(count), formset.absolute_max) if count.isdecimal() else 0)
        ]
        ids = {place: self._posted.get(f"{place}-{id_name}", "") for place in places}
        unmatched = {row_id: place for place, row_id in ids.items() if row_id in self._shown}
        for name in [name for name in self.data if name.startswith(f"{prefix}-")]:
            del self.data[name]
        stored_ids = {str(row.instance.pk) for row in formset.initial_forms}
        for row in formset.initial_forms:
            # A service may have stored the same row again under a new id.
            twins = (old for old in unmatched if old not in stored_ids and self._shown[old] == _digests(row))
            row_id = str(row.instance.pk) if str(row.instance.pk) in unmatched else next(twins, "")
            self.data[row.add_prefix(id_name)] = str(row.instance.pk)
            if row_id:
                self._merge_row(row, self._shown[row_id], place=unmatched.pop(row_id))
            else:
                for field in _editable(row):
                    self._put(field, field.html_name, _stored(field))
        total = len(stored_ids)
        for place, row_id in ids.items():
            is_gone = row_id in unmatched
            typed = {field.name: self._typed(field, place) for field in _editable(blank)}
            is_touched = {name: _digest(inputs) for name, inputs in typed.items()} != self._shown.get(row_id)
            if self._posted.get(f"{place}-DELETE"):
                if is_gone:
                    self._refuse_removal(prefix)
            elif row_id not in self._shown or (is_gone and is_touched):
                for field in _editable(blank):
                    self._put(field, f"{prefix}-{total}-{field.name}", typed[field.name])
                if is_gone:
                    self.conflicts[f"{prefix}-{total}-{next(iter(typed))}"] = _(
                        "This row has been moved or deleted since you opened it. Save again to add it as a new one."
                    )
                total += 1
        self.data[f"{prefix}-INITIAL_FORMS"], self.data[f"{prefix}-TOTAL_FORMS"] = str(len(stored_ids)), str(total)

    def _merge_row(self, row: forms.BaseForm, shown: Digests, *, place: str) -> None:
        self._merge_form(row, shown, posted_as=place)
        if self._posted.get(f"{place}-DELETE"):
            self.data[row.add_prefix("DELETE")] = "on"
            if shown != _digests(row):
                self._refuse_removal(place.rpartition("-")[0])

    def _refuse_removal(self, prefix: str) -> None:
        self.conflicts[prefix] = _("A row that you removed has changed since you opened it. Look again.")

    def _typed(self, field: forms.BoundField, prefix: str | None) -> Inputs:
        widget, name = field.field.widget, f"{prefix}-{field.name}" if prefix else field.name
        if isinstance(widget, forms.CheckboxInput):
            return ["on" if widget.value_from_datadict(self._posted, MultiValueDict(), name) else ""]
        return [self._posted.get(name + suffix, "") for suffix in _suffixes(field)]

    def _put(self, field: forms.BoundField, name: str, inputs: Inputs) -> None:
        for suffix, text in zip(_suffixes(field), inputs, strict=True):
            self.data[name + suffix] = text


def zone_conflicts(posted: QueryDict, merged: QueryDict) -> dict[str, str]:
    """A time of day that was typed for one zone must not be stored for another, unasked."""
    zones = {"shown": posted.get(SHOWN_IN_ZONE), "now": timezone.get_current_timezone_name()}
    if zones["shown"] in (None, zones["now"]):
        return {}
    problem = _(
        "The time zone has changed from %(shown)s to %(now)s since you opened this. Check the time and save again."
    )
    clocks = {text for name, text in posted.items() if text and name.endswith(_CLOCK_PARTS)}
    names = (name for name, text in merged.items() if name.endswith(_CLOCK_PARTS) and text in clocks)
    return {name.rpartition("_")[0]: problem % zones for name in names}


def typed_text(posted: QueryDict) -> list[str]:
    """What was changed in the form's own plain fields."""
    shown = _read(posted.get(OPENED_AS, "")).get(_MAIN, {})
    typed = {name: posted.get(name, "") for name in shown}
    return [text for name, text in typed.items() if text.strip() and _digest([text]) != shown[name]]


def marking(form_class: type[F], conflicts: dict[str, str], refusal: str = "") -> type[F]:
    """The same form, but invalid where there is a conflict. What belongs to no field goes at the top."""

    def full_clean(form: F) -> None:
        form_class.full_clean(form)
        for field in form if form.is_bound else ():
            if conflict := conflicts.get(field.html_name):
                form.add_error(field.name, conflict)
        if refusal and form.is_bound:
            form.add_error(None, refusal)

    return type(form_class.__name__, (form_class,), {"full_clean": full_clean}) if conflicts or refusal else form_class


def _editable(form: forms.BaseForm) -> list[forms.BoundField]:
    return [field for field in form.visible_fields() if field.name != "DELETE"]


def _suffixes(field: forms.BoundField) -> list[str]:
    return getattr(field.field.widget, "widgets_names", [""])


def _stored(field: forms.BoundField) -> Inputs:
    """As a browser would send it back untouched."""
    widget, value = field.field.widget, field.field.prepare_value(field.initial)
    if isinstance(widget, forms.CheckboxInput):
        return ["on" if value else ""]
    is_split = isinstance(widget, forms.MultiWidget)
    parts = zip(widget.widgets, widget.decompress(value), strict=True) if is_split else [(widget, value)]
    return ["".join(part.format_value(one) or "") for part, one in parts]  # A select gives a list of one.


def _digest(inputs: Inputs) -> str:
    text = "\0".join(with_plain_newlines(one).strip() for one in inputs)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _digests(form: forms.BaseForm) -> Digests:
    return {field.name: _digest(_stored(field)) for field in _editable(form)}


def _read(text: str) -> dict[str, Digests]:
    """If it cannot be read, nothing counts as seen, so every difference is a conflict."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        return {key: dict(digests) for key, digests in json.loads(text).items() if digests}
    return {}


def _in_words(field: forms.BoundField, inputs: Inputs) -> Any:
    words = inputs[2:]  # They stand for the date and the time before them.
    text, widget = " ".join(words if any(words) else inputs).strip(), field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        return _("Yes") if text else _("No")
    if isinstance(field.field, forms.ModelChoiceField) and text:
        with suppress(forms.ValidationError):
            return field.field.label_from_instance(field.field.to_python(text))
    elif isinstance(widget, forms.Select) and text:
        return next((label for value, label in widget.choices if str(value) == text), text)
    return text or NOTHING

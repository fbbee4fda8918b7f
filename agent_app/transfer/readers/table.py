"""Reads CSV by column name, as exported or as a spreadsheet has saved it again."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from django.utils.translation import gettext as _

from agent_app.transfer.report import Report, place
from amaya_site.errors import InvalidInput

T = TypeVar("T")

_NUMBER = re.compile(r"[+-]?[0-9]{1,15}([.,][0-9]*)?(e[+-]?0*[0-9])?")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_HEADER_WITHIN_CHARS = 20_000
_NOTHING = {"null", "none", "nan", "n/a", "na", "#n/a", "-", "\\n"}

csv.field_size_limit(2**31 - 1)  # The size of the whole file is limited instead.


@dataclass(frozen=True)
class Row:
    """Columns are named in lower case, with only their letters and digits."""

    line: int
    cells: dict[str, str]

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def value(self, column: str) -> str:
        """For a column that is not prose, where "NULL" means nothing."""
        cell = " ".join(self.text(column).split())
        return "" if cell.lower() in _NOTHING else cell

    def code(self, column: str) -> str:
        """A keyword or a whole number, less what a spreadsheet adds to one."""
        text = unicodedata.normalize("NFKC", self.value(column)).lower().replace("−", "-").strip("'.")
        if _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
            return str(int(number))
        return text

    def choice(self, column: str, meanings: Mapping[str, T], default: T, report: Report) -> T:
        """An empty cell means the default. So does an unknown value, which is reported."""
        if (code := self.code(column)) and code not in meanings:
            report.note_invalid(place(self.line), column, code)
        return meanings.get(code, default)

    def flag(self, column: str) -> bool:
        return self.code(column) in ("true", "1", "y", "yes", "wahr", "vrai", "verdadero", "是")


def has_columns(text: str, required: Set[str]) -> bool:
    return _find_header(text, required) is not None


def read_rows(text: str, required: Set[str], report: Report) -> list[Row]:
    """The rows under the header that has the `required` columns, less the blank ones."""
    found = _find_header(text, required)
    assert found
    delimiter, header_line, columns = found
    rows = []
    for line, cells in _records(text, delimiter):
        if line <= header_line or not any(cells) or required <= set(map(_column_name, cells)):
            continue
        if any(cells[len(columns) :]):
            report.skip(place(line), _("It has more cells than the header. Put quotes around text with a separator."))
        else:
            # Reversed, so that the first of two columns with one name wins.
            rows.append(Row(line, dict(reversed(list(zip(columns, cells, strict=False))))))
    return rows


def _find_header(text: str, required: Set[str]) -> tuple[str, int, list[str]] | None:
    """Line by line, so that a stray quote in a preamble cannot swallow the header."""
    for number, line in enumerate(islice(text[:_HEADER_WITHIN_CHARS].split("\n"), _HEADER_WITHIN_ROWS), start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if required <= set(columns := [_column_name(cell) for cell in cells]):
                return delimiter, number, columns
    return None


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # A last record that only an unclosed quote can run into.
    reader = csv.reader(io.StringIO(f"{text}\n\x1a"), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == ["\x1a"]:
            return
        if cells and cells[-1].endswith("\n\x1a"):
            raise InvalidInput(_("A quote opens on line %(number)d and never closes.") % {"number": line})
        yield line, [unicodedata.normalize("NFC", cell).strip() for cell in cells]
        line = reader.line_num + 1


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).lower())

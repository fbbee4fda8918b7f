"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """`off` is a part that is not set up, which is no fault. Only `fail` makes the command fail."""

    verdict: Literal["ok", "off", "warn", "fail"]
    subject: str
    detail: str
    fix: str = ""

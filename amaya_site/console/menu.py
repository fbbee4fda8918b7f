"""Where a page stands in the sidebar."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Section(models.IntegerChoices):
    PLANS = 1, _("Plans")
    ASSISTANT = 2, _("Assistant")
    ACCOUNT = 3, _("Account")
    INSTALLATION = 4, _("Installation")


@dataclass(frozen=True, order=True)
class Menu:
    section: Section
    position: int
    icon: str  # The name of a Material Symbol.

"""The template engine for prompts and emails."""

from django.template.backends.django import DjangoTemplates


class TextTemplates(DjangoTemplates):
    def get_templatetag_libraries(self, custom_libraries: dict[str, str]) -> dict[str, str]:
        """Django would import every app's tags, and with them the admin, into each process that sends a reminder."""
        return {name: f"django.templatetags.{name}" for name in ("i18n", "l10n", "tz")} | custom_libraries

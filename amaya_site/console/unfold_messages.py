"""django-unfold has no translations. Naming its messages here keeps them in Amaya's own catalogue."""

from django.utils.translation import gettext_noop as _

LISTS = [_("Filters"), _("Apply Filters"), _("Reset filters"), _("Type to search"), _("No results found")]
EMPTY_LIST = _("This page yielded into no results. Create a new item or reset your filters.")
ACTIONS = [_("Select action"), _("Select action to run"), _("Select all rows"), _("Select record"), _("Run")]
FORMS = [_("Select value"), _("Click to cancel"), _("This item will be deleted."), _("True"), _("False")]
UPLOAD = _("Choose file to upload")
THEMES = [_("Light"), _("Dark"), _("System")]
LOGIN = [_("Welcome back to"), _("Toggle password visibility")]
LOGGED_OUT = _("You have been successfully logged out from the administration")

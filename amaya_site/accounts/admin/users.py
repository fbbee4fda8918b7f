"""The owner's pages for inviting, suspending and deleting users."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from amaya_site import health
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import control_atomic
from amaya_site.accounts.services import INVITATION_LIFETIME, invitation_create, user_delete
from amaya_site.console.access import page_url
from amaya_site.console.display import badge, link
from amaya_site.console.editing import Edit, ServiceAdmin
from amaya_site.console.logins import login_link, user_login_ensure, user_login_revoke
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.pages import Page
from amaya_site.console.site import site


def _store(user: User, **changes: Any) -> None:
    """The new `updated_at_utc` is what tells the sweep to look at this user's jobs again."""
    User.objects.filter(pk=user.pk).update(updated_at_utc=timezone.now(), **changes)


def _hand_over(user: User) -> None:
    with control_atomic():
        User.objects.filter(is_owner=True).update(is_owner=False)
        _store(user, is_owner=True)


class UserForm(forms.ModelForm):
    def clean_telegram_user_id(self) -> int | None:
        if (number := self.cleaned_data["telegram_user_id"]) is not None and number <= 0:
            raise forms.ValidationError(_("A Telegram id is a number above zero."))
        return number


def standing_badge(user: User) -> str:
    if user.is_suspended:
        return badge(_("Suspended"), "amber")
    return badge(_("Owner"), "violet") if user.is_owner else badge(_("Active"), "green")


@admin.register(User, site=site)
class UserAdmin(ServiceAdmin):
    menu = Menu(Section.INSTALLATION, 20, "group")
    needs_user, owner_only = False, True
    list_display = ["__str__", "standing", "telegram_user_id", "timezone", "login", "pages"]
    list_select_related = ["login"]
    list_filter = ["is_suspended"]
    search_fields = ["name", "email", "=user_id", "=telegram_user_id"]

    form = UserForm
    fields = ["name", "telegram_user_id"]
    summary_template = "admin/accounts/user/summary.html"
    deletion_note = _(
        "Their whole folder goes: tasks, reminders, conversations, memory and files. Backups keep their copy, "
        "and an id in TELEGRAM_ALLOWED_USER_IDS can start afresh."
    )
    undeletable_note = _("Amaya needs an owner. Make someone else the owner first.")
    operations = [
        Operation(
            "suspend",
            _("Suspend"),
            lambda user, now: _store(user, is_suspended=True),
            lambda user: not user.is_suspended,
            "pause",
        ),
        Operation(
            "resume",
            _("Resume"),
            lambda user, now: _store(user, is_suspended=False),
            lambda user: user.is_suspended,
            "play_arrow",
        ),
        Operation(
            "make_owner",
            _("Make the owner"),
            lambda user, now: _hand_over(user),
            lambda user: not (user.is_owner or user.is_suspended),
            "shield_person",
        ),
        Operation(
            "give_login",
            _("Give a login"),
            lambda user, now: user_login_ensure(user=user),
            lambda user: user.login is None,
            "key",
        ),
        Operation(
            "revoke_login",
            _("Take the login away"),
            lambda user, now: user_login_revoke(user=user),
            lambda user: user.login is not None,
            "key_off",
        ),
    ]

    @admin.display(description=_("status"), ordering="is_suspended")
    def standing(self, user: User) -> str:
        return standing_badge(user)

    @admin.display(description="")
    def pages(self, user: User) -> str:
        return link(page_url(user), _("Open their pages"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # A user is made when they first write to the bot.

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """An owner must first hand that over, so that there is always one."""
        return super().has_delete_permission(request) and not (obj and obj.is_owner)

    def summary(self, request: HttpRequest, row: User) -> dict[str, Any]:
        needs_password = row.login and not row.login.has_usable_password()
        return {
            "badges": [standing_badge(row)],
            "pages_url": page_url(row),
            "login_link": login_link(row.login) if row.login and needs_password else "",
        }

    def update(self, edit: Edit) -> None:
        _store(edit.row, **edit.changes)

    def remove(self, rows: list[User], now: datetime) -> None:
        for user in rows:
            user_delete(user=user)


@site.page
class InvitePage(Page):
    route, name, title = "invite/", "invite", _("Invite someone")
    menu = Menu(Section.INSTALLATION, 30, "person_add")
    needs_user, owner_only = False, True
    template_name = "admin/accounts/invite.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(bot=self._bot_name(), days=INVITATION_LIFETIME.days, **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        """Answers directly: only the code's hash is stored, so there is nothing to show after a redirect."""
        bot = self._bot_name()
        invitation = f"https://t.me/{bot}?start={invitation_create(now=timezone.now())}" if bot else ""
        return self.render_to_response(self.get_context_data(invitation=invitation), status=HTTPStatus.CREATED)

    def _bot_name(self) -> str:
        bot = health.latest("bot")
        return bot.detail if bot and settings.TELEGRAM_BOT_TOKEN else ""

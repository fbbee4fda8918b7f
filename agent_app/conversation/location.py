"""A shared location becomes an offer. Nothing changes without a tap, since the user may only be passing through."""

from django.utils.translation import gettext as _

from agent_app.actions.receipts import close_button
from agent_app.weather.client import WeatherUnavailable
from agent_app.weather.places import zone_at
from amaya_site.accounts.scope import current_user
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape


def location_offer(latitude: float, longitude: float) -> Outgoing:
    point = f"{latitude:.2f}:{longitude:.2f}"  # About a kilometre, which does not give away an address.
    buttons = [Button(_("Set as my city"), f"place:{point}:")]
    try:
        zone = zone_at(latitude, longitude)
    except WeatherUnavailable:
        about_zone = _("I could not look up its time zone; /settings can change that.")
    else:
        about_zone = _("Its time zone is %(zone)s.") % {"zone": zone}
        if zone != current_user().timezone:
            buttons.insert(0, Button(_("Set city and time zone"), f"place:{point}:{zone}"))
    question = _("📍 Shall I use this place as your city, for the weather?")
    return Outgoing(escape(f"{question} {about_zone}"), [[button] for button in [*buttons, close_button()]])

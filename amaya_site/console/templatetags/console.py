from django import template
from django.db.models.options import Options

from amaya_site.console import display
from amaya_site.events.words import actor_in_words
from amaya_site.text import clock_text, when_text

register = template.Library()
register.filter("actor", actor_in_words)
register.filter("clock", clock_text)
register.filter("when", when_text)
register.filter("row_name", display.row_name)
register.filter("row_url", display.row_url)


@register.simple_tag
def model_admin(opts: Options) -> object:
    from amaya_site.console.site import site  # Django imports this module for pages outside the admin too.

    return site.get_model_admin(opts.model)

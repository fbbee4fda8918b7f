"""What the memory, fact and event tools share."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, Field

from agent_app.memory.search.periods import Period
from agent_app.toolkit.registry import Group
from amaya_site.errors import InvalidInput
from amaya_site.text import storable

MEMORY = Group("memory", "correct or forget facts; plan.md, context.md; layers")

MOST_RESULTS = 50
Limit = Annotated[int, Field(ge=1), AfterValidator(lambda limit: min(limit, MOST_RESULTS))]
Id = Annotated[str, AfterValidator(lambda text: storable(text).strip().upper())]
Words = Annotated[str, AfterValidator(lambda text: storable(text)[:1000])]


def named(*names: str) -> Any:
    """The model is shown the first name. The others are what a caller who has not seen the schema tends to guess."""
    return Field(validation_alias=AliasChoices(*names))


def days_between(since: date | None, until: date | None) -> Period | None:
    if since and until and until < since:
        raise InvalidInput("until must not be before since.")
    return Period.of_days(since, until) if since or until else None

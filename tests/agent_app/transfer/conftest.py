import pytest

from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create


@pytest.fixture(autouse=True)
def _ann_on_a_monday(clock, user):
    """2031-03-03, 10:00 in Shanghai."""


@pytest.fixture
def as_someone_new():
    return lambda **fields: user_scope(user_create(**fields))

import pytest
from django.contrib.auth.models import User as Login
from django.core.cache import cache

from tests.console.reader import Reader


@pytest.fixture(autouse=True)
def _fresh_door(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
    cache.clear()


@pytest.fixture
def owner_login(data_dir):
    return Login.objects.create_superuser("owner", password="a long password")


@pytest.fixture
def console(clock, user, owner_login):
    """The owner, on the pages of `user`."""
    return Reader(owner_login, user)

import pytest
from django.contrib.auth.models import User as Login
from django.core.cache import cache

from tests.console.reader import Reader
from tests.support.http import LoopbackServer, Reply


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


class _Site(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.files, self.paths = {"/ping": b"OK"}, []

    def respond(self, request):
        self.paths.append(request.path)
        return Reply(200, self.files[request.path]) if request.path in self.files else Reply(404, b"")


@pytest.fixture
def site_server():
    """Somebody else's web site: a monitor, or a calendar's host."""
    with _Site() as server:
        yield server

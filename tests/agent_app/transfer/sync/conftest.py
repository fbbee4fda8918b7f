import pytest
from django.utils import timezone

from agent_app.transfer.sync import calendars
from agent_app.transfer.sync.accounts import account_add
from tests.support import caldav


@pytest.fixture(autouse=True)
def _ann_owns_it(user):
    """Only the owner may name a server on loopback."""
    user.is_owner = True
    user.save()


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with caldav.radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture(scope="session")
def xandikos(tmp_path_factory):
    with caldav.xandikos(tmp_path_factory.mktemp("xandikos")) as server:
        yield server


@pytest.fixture
def server(request):
    """Radicale, unless the test is marked `on_both_servers`."""
    chosen = request.getfixturevalue(getattr(request, "param", "radicale"))
    yield chosen
    chosen.clear()


@pytest.fixture
def network(server):
    with caldav.Network(server) as between:
        yield between


@pytest.fixture
def connect(network):
    def connect(remote, mode="two_way", list_name=""):
        login = {"username": caldav.USERNAME, "password": caldav.PASSWORD}
        [calendar] = account_add(url=network.url + remote.path, now=timezone.now(), **login)
        calendars.calendar_map(calendar=calendar, mode=mode, list_name=list_name, now=timezone.now())
        return calendar

    return connect


@pytest.fixture
def remote(server, connect):
    """A calendar that is synced both ways with the list Life."""
    connect(calendar := server.new_calendar("Life"))
    return calendar

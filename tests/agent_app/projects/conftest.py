import pytest
from django.utils import timezone

from agent_app.projects.engine import take_step
from agent_app.projects.models import Project
from agent_app.projects.selectors import next_due
from tests.agent_app.projects.author import Author
from tests.support.http import LoopbackServer, Reply


@pytest.fixture
def author(model):
    model.default = Author()
    return model.default


class Desk:
    """One project, as its user meets it."""

    def __init__(self, phone, tool):
        self.phone, self.tool = phone, tool

    def begin(self, goal="Write a story about a lighthouse", kind="write", **more):
        """No step is taken yet."""
        self.id = self.tool("start_project", goal=goal, kind=kind, **more)["project_id"]

    def start(self, *goal, **more):
        self.begin(*goal, **more)
        return self.work()

    def write(self, *goal):
        """Returns the file's text."""
        self.begin(*goal)
        self._take_due_steps()
        self.do("approve_project")
        self.work()
        return self.file

    def work(self):
        """Returns the message with which the project comes to rest. `phone.wait` is the same with a wake-up a step."""
        self._take_due_steps()
        self.phone.wait()
        return self.phone.messages[-1]

    def _take_due_steps(self):
        while (due := next_due(timezone.now())) and due <= timezone.now():
            take_step(timezone.now())

    def do(self, name, **arguments):
        return self.tool(name, project_id=self.id, **arguments)

    def take_steps(self, count):
        for _ in range(count):
            take_step(timezone.now())

    @property
    def project(self):
        return Project.objects.get(pk=self.id)

    @property
    def status(self):
        return self.do("get_project")["status"]

    @property
    def file(self):
        return [message.file for message in self.phone.messages if message.file][-1].data.decode()


@pytest.fixture
def desk(phone, tool, author):
    return Desk(phone, tool)


class FakeSearxng(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.seen = []
        self.reply = Reply(200, {"results": []})

    def respond(self, request):
        self.seen.append((request.path, request.params))
        return self.reply


@pytest.fixture
def web(settings):
    with FakeSearxng() as server:
        settings.SEARXNG_URL = server.url
        yield server

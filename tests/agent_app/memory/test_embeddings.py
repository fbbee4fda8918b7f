import pytest

from tests.agent_app.memory.helpers import said_long_ago
from tests.support.model import error

pytestmark = pytest.mark.usefixtures("embedder")
TOPICS = [("beagle", "pet"), ("violin", "instrument")]


@pytest.fixture
def embedder(phone, model, settings):
    settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY = "small", model.url, model.key
    model.embed = lambda text: [float(any(word in text for word in topic)) for topic in TOPICS]
    said_long_ago("2030-04-02 Ann: We adopted a beagle", "2030-05-02 Ann: I sold my violin")


def test_a_remark_is_found_by_meaning_once_the_background_job_has_run(phone, recall):
    assert recall("my pet") == []
    phone.wait(seconds=1)
    assert recall("my pet") == ["We adopted a beagle"]
    assert recall("my pet", since="2030-05-01") == []


def test_new_messages_are_embedded_after_a_pause(phone, tool):
    phone.say("hello")
    phone.wait(minutes=1)
    assert tool("get_memory_stats")["vectors"] == 4


def test_an_outage_falls_back_to_words_and_the_job_catches_up(phone, model, tool, recall):
    phone.wait(seconds=1)
    model.status = 503
    tool("remember_fact", text="My violin teacher is Ida")
    phone.wait(minutes=1)
    assert recall("beagle") == ["We adopted a beagle"]
    model.status = 200
    phone.wait(minutes=10)
    assert recall("instrument")[0] == "My violin teacher is Ida"


def test_a_changed_model_indexes_everything_again(phone, model, settings, recall, tool):
    phone.wait(seconds=1)
    settings.EMBEDDING_MODEL = "large"
    model.embed = lambda text: [0.0] * 20 + [float(any(word in text for word in topic)) for topic in TOPICS]
    assert recall("my pet") == []
    phone.say("hello")
    assert recall("my pet")[0] == "We adopted a beagle"


def test_one_refused_text_does_not_hold_up_the_others(phone, model, recall, monkeypatch):
    respond = model.respond
    monkeypatch.setattr(model, "respond", lambda sent: error(400) if "beagle" in str(sent.params) else respond(sent))
    phone.wait(seconds=1)
    assert recall("instrument") == ["I sold my violin"]


def test_a_forgotten_fact_loses_its_vector(phone, tool, recall):
    fact = tool("remember_fact", text="We adopted a beagle")
    phone.wait(seconds=1)
    tool("forget_fact", fact_id=fact["fact_id"])
    assert (recall("my pet"), tool("get_memory_stats")["vectors"]) == ([], 1)


def test_a_blip_is_made_good_within_a_minute(phone, model, recall):
    model.status = 503
    phone.wait(seconds=1)
    model.status = 200
    phone.wait(minutes=1)
    assert recall("my pet") == ["We adopted a beagle"]

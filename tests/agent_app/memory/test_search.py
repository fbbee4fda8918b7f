from datetime import date, datetime

import pytest
from django.utils import timezone

from agent_app.memory.chat_log import ChatEntry, chat_log_count_new, chat_log_import
from agent_app.memory.recent_turns import recent_history
from agent_app.memory.search import lexical
from agent_app.memory.search.periods import read_periods
from tests.agent_app.memory.helpers import said_long_ago
from tests.support.model import call

pytestmark = pytest.mark.usefixtures("clock", "user")


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("我对花生过敏", "花生"),
        ("我家的猫叫团子", "猫"),
        ("周五把iPhone送去修了", "ＩＰＨＯＮＥ"),
        ("We bought two bicycles", "did I buy a bicycle?"),
        ("The café's closed", "cafe"),
        ("The door code is 4471", "4471"),
        ("Friday means 🍕🍺", "🍕"),
        ("My doctor is Will", "will"),
        ("We saw The Who", '"The Who"'),
        ("My blood type is A", "A"),
        ("我的iPhone15坏了", "iphone"),
        ("Call me on 13812345678", "5678"),
    ],
)
def test_a_remark_is_found_in_another_form(recall, said, asked):
    said_long_ago("2030-01-05 Ann: 今天天气不错", f"2030-04-02 Ann: {said}", "2030-06-01 Ann: Nothing else happened")
    assert recall(asked) == [said]


@pytest.mark.parametrize("query", ['"', "NEAR(a b", "kind: fact OR *", "^-+{}", "the", "😀", "\x00", "31 February"])
def test_any_text_can_be_searched_for(recall, tool, query):
    said_long_ago("2030-04-02 Ann: plums")
    assert recall(f"{query} plums") == ["plums"]


def test_an_answer_is_found_by_the_words_of_its_question(recall):
    said_long_ago("2030-04-02 Bo: Which dentist do you use?", "2030-04-02 Ann: Dr Okafor on Mill Lane")
    assert "Dr Okafor on Mill Lane" in recall("dentist")


def test_the_named_speaker_comes_first(recall):
    said_long_ago("2030-04-02 Ann: I took up pottery", "2030-05-02 Bo: Ann, I took up pottery and I love pottery")
    assert recall("When did Ann take up pottery?")[0] == "I took up pottery"


def test_a_date_in_the_question_tilts_the_ranking(recall):
    said_long_ago("2030-04-02 Ann: We hiked up Tai Shan", "2030-10-02 Ann: We hiked up Hua Shan")
    assert recall("where did we hike last spring?")[0] == "We hiked up Tai Shan"


def test_a_date_alone_finds_that_days_talk(recall):
    said_long_ago("2031-03-02 Ann: The boiler is leaking", "2031-02-02 Ann: Plums are ripe")
    assert recall("what did we talk about yesterday?") == ["The boiler is leaking"]


def test_date_filters_include_both_days(recall, tool):
    said_long_ago(*(f"2030-04-0{day} Ann: swim {day}" for day in range(1, 5)))
    assert sorted(recall("swim", since="2030-04-02", until="2030-04-03")) == ["swim 2", "swim 3"]
    assert "before" in tool.error("query_l4_memory", query="swim", since="2030-04-03", until="2030-04-02")


@pytest.mark.parametrize(
    ("question", "first", "end"),
    [
        ("on 7 May, 2030", "2030-05-07", "2030-05-08"),
        ("on May 7th", "2030-05-07", "2030-05-08"),
        ("in March last year", "2030-03-01", "2030-04-01"),
        ("last week", "2031-02-24", "2031-03-03"),
        ("去年十一月", "2030-11-01", "2030-12-01"),
        ("2030年5月7号", "2030-05-07", "2030-05-08"),
        ("去年夏天", "2030-06-01", "2030-09-01"),
        ("in 2029", "2029-01-01", "2030-01-01"),
    ],
)
def test_past_dates_are_read(question, first, end):
    [period, *_], _ = read_periods(question, date(2031, 3, 3))
    assert [str(timezone.localdate(edge)) for edge in (period.start, period.end)] == [first, end]


def test_may_i_is_not_a_month():
    assert read_periods("may I eat peanuts?", date(2031, 3, 3))[0] == []


def test_chatter_does_not_bury_a_fact_or_a_rare_word(recall, tool, monkeypatch):
    monkeypatch.setattr(lexical, "MOST_SCORED", 20)
    monkeypatch.setattr(lexical, "SHORTLIST", 5)
    tool("remember_fact", text="I take coffee black")
    said_long_ago("2029-01-01 Ann: coffee from Yunnan", *(f"2030-04-02 Ann: coffee again {n}" for n in range(60)))
    assert recall("coffee")[0] == "I take coffee black"
    assert recall("Yunnan coffee")[0] == "coffee from Yunnan"


def test_a_long_message_is_cut_around_the_match(recall):
    said_long_ago(f"2030-04-02 Ann: {'filler ' * 900}the locker is 52 {'filler ' * 900}")
    [text] = recall("locker")
    assert "the locker is 52" in text
    assert len(text) < 1300


def test_a_question_is_not_its_own_answer(phone, model):
    phone.say("the spare key is under the flowerpot")
    model.queue(call("query_l4_memory", query="where is the spare key?"), "Under the flowerpot.")
    phone.say("where is the spare key?")
    result = model.requests[-1]["messages"][-1]["content"]
    assert "flowerpot" in result
    assert "where is" not in result


def test_a_chat_log_is_imported_once_and_stays_out_of_the_prompt(recall):
    entries = [ChatEntry(datetime.fromisoformat("2031-03-03T09:00"), "Ann", text) for text in ("plums", "plums", " ")]
    assert (chat_log_count_new(entries), chat_log_import(entries), chat_log_import(entries)) == (2, 2, 0)
    assert recall("plums") == ["plums", "plums"]
    assert recent_history(timezone.now()) == []


def test_sent_reminders_do_not_bury_what_was_said(phone, tool, recall):
    said_long_ago("2030-04-02 Ann: The pills must be taken with food")
    tool("add_schedule_item", title="Pills", in_minutes=1, priority="low")
    assert phone.wait(minutes=2)
    assert recall("pills") == ["The pills must be taken with food"]


def test_a_search_as_written_keeps_to_whole_words_and_to_its_dates(recall):
    said_long_ago("2030-04-02 Ann: Will works in education")
    assert (recall("cat"), recall("Will", since="2030-05-01"), recall("%")) == ([], [], [])


def test_an_answer_is_searchable_whatever_it_says(phone, model, recall):
    model.queue("Pass schedule_item_id= to the webhook.")
    phone.say("how?")
    assert "Pass schedule_item_id= to the webhook." in recall("webhook")

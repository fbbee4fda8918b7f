import pytest

PARTS = ("text", "subject", "relation", "value")


@pytest.mark.parametrize(
    ("before", "given", "after"),
    [
        ("My sister is Anna|user|sister|Anna", "text", "My sister is Hanna|user|sister|Hanna"),
        ("My sister is Hanna|user|sister|Hanna", "text", "My sister is Anna|user|sister|Anna"),
        ("Anna works at Acme|Anna|works at|Acme", "text", "Hanna works at Acme|Hanna|works at|Acme"),
        ("Anna works at Acme|Anna|works at|Acme", "text", "Anna studies at Yale|Anna|studies at|Yale"),
        ("Anna likes Bo|Anna|likes|Bo", "text", "Anna really likes Bo|Anna|likes|Bo"),
        ("Bo takes 5 mg|Bo|dose|5 mg", "text", "Bo takes 2.5 mg|Bo|dose|2.5 mg"),
        ("I live in York|I|home|York", "text", "I live in New York|I|home|New York"),
        ("I live in York|I|home|York", "text", "York is where I live|I|home|York"),
        ("I live in York|I|home|York", "text", "Home is Leeds|I|home|"),
        ("I eat fish|I|eats|fish", "text", "I do not eat fish|I||fish"),
        ("我妹妹叫安娜|我|妹妹|安娜", "text", "我妹妹叫汉娜|我|妹妹|汉娜"),
        ("安娜在北京工作|安娜|工作地|北京", "text", "汉娜在上海工作|汉娜|工作地|上海"),
        ("My sister is Anna|user|sister|Anna", "value", "My sister is Hanna|user|sister|Hanna"),
        ("安娜在北京工作|安娜|工作地|北京", "subject", "汉娜在北京工作|汉娜|工作地|北京"),
    ],
)
def test_the_sentence_and_the_graph_are_corrected_together(clock, tool, before, given, after):
    fact = tool("remember_fact", **dict(zip(PARTS, before.split("|"), strict=True)))
    tool("correct_fact", fact_id=fact["fact_id"], **{given: after.split("|")[PARTS.index(given)]})
    [stored] = tool("list_facts")["facts"]
    assert "|".join(stored.get(part, "") for part in PARTS) == after


def test_other_facts_under_the_old_name_are_shown_and_left(clock, tool):
    sister = tool("remember_fact", text="My sister is Anna", subject="user", relation="sister", value="Anna")
    job = tool("remember_fact", text="Anna works at Acme", subject="Anna", relation="works at", value="Acme")
    result = tool("correct_fact", fact_id=sister["fact_id"], text="My sister is Hanna")
    assert result["others_with_old_name"] == [{"fact_id": job["fact_id"], "text": "Anna works at Acme"}]
    assert [edge["value"] for edge in tool("query_fact_graph", entity="user")["relations"]] == ["Hanna"]


def test_the_old_name_leads_nowhere(clock, tool):
    sister = tool("remember_fact", text="My sister is Anna", subject="user", relation="sister", value="Anna")
    tool("correct_fact", fact_id=sister["fact_id"], text="My sister is Hanna")
    assert not tool("query_fact_graph", entity="Anna").get("relations")

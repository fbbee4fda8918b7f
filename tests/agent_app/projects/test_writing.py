from functools import partial

import pytest

from agent_app.projects.levels import count_words, starting_level
from agent_app.projects.prose import tidied
from tests.agent_app.projects.author import at_root, brief, parts, question, text


def test_writing_waits_for_approval_and_shows_its_progress_in_one_message(desk, author, phone):
    outline = desk.start()

    assert "2 Part 2 · about 200 words" in outline.text
    assert (desk.status, author.at("draft"), phone.wait(days=2)) == ("waiting", [], [])
    [sent] = phone.press(outline, "✅ Write it")
    assert (desk.status, sent.file.name, outline.buttons) == ("done", "The Keeper.md", {})
    progress, _outline, _file = phone.messages
    assert progress.text == "✅ The Keeper\nDone\n▰▰▰▰▰▰▰▰▰▰ 600 of about 600 words"


def test_a_short_piece_is_approved_and_written_in_one_go(desk, author):
    author.answers["writing_brief"] = brief(100)

    assert desk.write().startswith("# The Keeper\n\nText of it all.")
    assert author.at("judge") == author.at("split") == []


def test_each_part_is_told_what_it_needs_to_go_on(desk, author):
    author.answers["writing_brief"] = brief(900)
    author.once("prepare", {"groundwork": [question("design", "The cast")]}, {"groundwork": []})
    author.once("prepare", {"groundwork": [question("design", "The storm")]})

    desk.write()

    [asked] = author.at("draft", "Part 2")
    told = ["Design of The cast.", "Design of The storm.", "State after Part 1.", "Summary of Part 1.", "3 Part 3"]
    assert [piece for piece in told if piece not in asked.prompt] == []
    assert "# The latest text\n…" in asked.prompt
    assert "The storm" not in desk.project.overall_design


def test_later_parts_make_up_for_a_model_that_writes_short(desk, author):
    author.answers |= {"writing_brief": brief(1400), "split": parts(5), "draft": partial(text, share=0.8)}

    assert count_words(desk.write()) > 1400 * 0.9


def test_a_draft_that_is_far_too_short_is_sent_back_once(desk, author):
    author.answers["writing_brief"] = brief(200)
    author.once("draft", partial(text, share=0.3))

    assert count_words(desk.write()) > 190
    assert "it has 60 words, and should have about 200" in author.at("draft")[1].last


def test_a_short_draft_is_kept_when_its_repair_is_worse(desk, author):
    author.answers["writing_brief"] = brief(200)
    author.once("draft", partial(text, share=0.5), "Sorry.")

    assert "Text of it all." in desk.write()


def test_the_user_has_the_outline_changed_and_the_old_one_cannot_be_approved(desk, author, phone):
    author.answers["prepare"] = at_root(question("design", "The cast"))
    old = desk.start()
    stale_button = old.buttons["✅ Write it"]
    author.answers |= {"split": parts(2), "prepare": {"groundwork": []}}

    desk.do("revise_project", change="Only two scenes")
    [new] = phone.wait()

    assert "Part 3" not in new.text
    assert "Only two scenes" in author.at("split")[-1].prompt
    assert "3 Part 3" in author.at("split")[-1].prompt
    assert len(author.at("design")) == 1
    phone.press(old, data=stale_button)
    assert (phone.flash, desk.status) == ("That outline is no longer waiting for approval.", "waiting")


def test_one_section_is_redone_and_the_rest_stays(desk, author):
    before = desk.write()
    author.answers["draft"] = partial(text, opening="Rewrite")

    desk.do("redo_section", section="2", change="Make it darker")
    desk.work()

    assert desk.file == before.replace("Text of Part 2", "Rewrite of Part 2")
    prompt = author.at("draft")[-1].prompt
    told = ["Make it darker", "Text of Part 2", "Text of Part 3", "State after Part 1"]
    assert [piece for piece in told if piece not in prompt] == []
    assert (desk.status, desk.project.global_state) == ("done", "State after Part 3.")


def test_redoing_needs_a_section_that_exists_and_is_written(desk, tool):
    desk.start()
    redo = partial(tool.error, "redo_section", project_id=desk.id, change="Darker")

    assert redo(section="9") == "Name one section by its number: 1 Part 1; 2 Part 2; 3 Part 3"
    assert redo(section="part 2") == "Only a section that has been written can be redone."


def test_titles_stay_text_in_the_chat_the_file_and_its_name(desk, author, phone):
    author.answers["writing_brief"] = brief(100, title="../<b>R&D</b> *notes*")

    assert desk.write().startswith("# ../\\<b\\>R&D\\</b\\> \\*notes\\*\n")
    assert "../<b>R&D</b> *notes*" in phone.messages[-1].text
    assert phone.messages[-1].file.name == "b R D b notes.md"


@pytest.mark.parametrize(
    ("form", "words", "chapters", "level"),
    [
        ("story", 300_000, 0, "book"),
        ("story", 3000, 0, "chapter"),
        ("story", 3000, 5, "act"),
        ("story", 9000, 30, "volume"),
        ("story", 80, 0, "paragraph"),
        ("report", 8000, 0, "document"),
        ("report", 1500, 0, "chapter"),
        ("report", 1500, 40, "document"),
    ],
)
def test_a_work_starts_at_the_level_that_its_length_calls_for(form, words, chapters, level):
    assert starting_level(form, words=words, chapters=chapters) == level


def test_chinese_is_counted_by_the_character():
    assert count_words("城市养蜂，it's a well-known 爱好 in 2031.") == 11


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("```markdown\n## 2. Costs\n\nBees are cheap.\n```", "Bees are cheap."),
        ("Costs rose.\n# Hives\nThey are dear.", "Costs rose.\n**Hives**\nThey are dear."),
        ("Run:\n```sh\n# a comment\n```", "Run:\n```sh\n# a comment\n```"),
    ],
)
def test_a_draft_cannot_disturb_the_headings(reply, kept):
    assert tidied(reply, title="Costs", keep_headings=False) == kept


def test_finished_text_outlives_malformed_bookkeeping(desk, author):
    author.answers |= {"summarise": "Sure!", "track": "", "aggregate": ""}

    assert (desk.write().count("Text of"), desk.status) == (3, "done")

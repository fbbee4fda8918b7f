def test_resolve_time_counts_from_the_present(clock, tool):
    result = tool("resolve_time", text="每周五下午四点提醒我写周报")

    assert result["at"] == "2031-03-07T16:00:00+08:00"
    assert (result["recurrence_rule"], result["rest"]) == ("FREQ=WEEKLY;BYDAY=FR", "写周报")


def test_resolve_time_counts_from_a_given_moment_in_the_users_zone(tool):
    assert tool("resolve_time", text="tomorrow", now="2026-03-04T23:30")["at"] == "2026-03-05"
    assert tool("resolve_time", text="tomorrow", now="2026-03-04T23:30Z")["at"] == "2026-03-06"


def test_resolve_time_says_why_it_has_no_answer(tool):
    result = tool("resolve_time", text="February 30")

    assert (result["at"], result["declined"]) == (None, "There is no such date or time.")


def test_resolve_time_refuses_a_year_that_the_calendars_do_not_cover(tool):
    assert "1600 to 2999" in tool.error("resolve_time", text="tomorrow", now="9999-12-31T00:00")

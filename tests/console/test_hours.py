from tasks_app.models import TaskList


def test_work_hours_are_edited_as_text(console, user):
    assert "overlaps" in console.submit("settings/", work_hours="mon 9-13, 12-17")
    console.submit("settings/", work_hours="mon-tue 9-12", max_planned_minutes="240")
    assert console.form("settings/")["work_hours"] == "Mon–Tue 09:00–12:00"
    console.submit("settings/", city="Suzhou")
    user.refresh_from_db()
    assert (user.work_hours, user.max_planned_minutes) == ({"mon": ["09:00-12:00"], "tue": ["09:00-12:00"]}, 240)


def test_a_list_gets_its_own_hours_or_none(console, tool):
    tool("create_task_list", name="Errands")
    errands = TaskList.objects.get(name="Errands")
    console.submit(errands, hours="sat 10-14")
    assert "Planned only on Sat 10:00–14:00" in console.read("tasks_app/tasklist/")
    console.submit(errands, planned="False")
    console.submit(errands, name="Chores")
    assert "Never planned" in console.read("tasks_app/tasklist/")


def test_the_week_shows_blocks_free_time_and_warnings(console, tool):
    tool("update_settings", work_hours="mon-fri 13-17")
    tool("create_task", title="Report", estimated_minutes=60, due_at="2031-03-03")
    tool("plan_day")
    tool("accept_plan")
    tool("create_task", title="Lisbon", start_at="2031-03-05", busy=True)
    page = console.read()
    assert "13:00–14:00 Report" in page
    assert "14:00–17:00 Free" in page
    assert "🏖 Lisbon" in page
    assert page.count("13:00–17:00 Free") == 3
    tool("create_task", title="Thesis", estimated_minutes=900, due_at="2031-03-04")
    assert "“Thesis” is due Tue 2031-03-04, but" in console.read()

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

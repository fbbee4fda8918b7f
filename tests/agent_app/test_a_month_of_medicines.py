"""Three medicines through March, with a week in London and four days in hospital. A diary is kept beside Amaya."""

import csv
import io
from collections import Counter
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

HOME, AWAY = ZoneInfo("Asia/Shanghai"), ZoneInfo("Europe/London")
HOURS = {"Warfarin": [18], "Metformin": [8, 20], "Thyroxine": [7]}
EACH = {"Warfarin": 1.5, "Metformin": 2, "Thyroxine": 1}
TRIP, HOSPITAL = range(9, 16), range(20, 24)
FORGOTTEN = {(5, 18), (11, 8), (27, 7)}
SKIPPED = {(13, 20), (28, 18)}


def test_the_stock_and_the_record_are_right_to_the_tablet(phone, tool, clock):
    def at(day, hour, minute=0):
        return datetime.combine(date(2031, 3, day), time(hour, minute), AWAY if day in TRIP else HOME)

    clock.move_to(at(3, 22))
    ids, box, diary = {}, dict.fromkeys(HOURS, 60), []
    for title, hours in HOURS.items():
        times = [f"2031-03-04T{hour:02}:00" for hour in hours]
        made = tool("create_task", title=title, remind_at=times, recurrence_rule="FREQ=DAILY", medicine=True)
        ids[title] = made["task_id"]
        tool("set_stock", task_id=ids[title], count=box[title], per_occurrence=EACH[title])
    for day in range(4, 32):
        if day in (TRIP.start, TRIP.stop):
            clock.move_to(datetime(2031, 3, day, 6, tzinfo=HOME))
            tool("update_settings", timezone=(AWAY if day in TRIP else HOME).key)
        if day == HOSPITAL.start:
            tool("pause_tasks", task_ids=list(ids.values()), since="2031-03-20", until="2031-03-23")
        if day == 17:
            phone.say("bought 56 more metformin")
            box["Metformin"] += 56
        for hour, title in sorted((hour, title) for title, hours in HOURS.items() for hour in hours):
            clock.move_to(taken_at := at(day, hour) + timedelta(minutes=day))
            if day in HOSPITAL or (day, hour) in FORGOTTEN:
                outcome = "paused" if day in HOSPITAL else "missed"
            elif (day, hour) in SKIPPED:
                outcome = tool("set_outcome", task_id=ids[title], outcome="skipped")["outcome"]
            else:
                outcome = "done"
                tool("mark_task_done", task_id=ids[title])
                box[title] -= EACH[title]
            diary.append([title, at(day, hour).isoformat(), outcome, taken_at.isoformat() if outcome == "done" else ""])

    assert {title: tool("get_task_detail", task_id=pk)["stock"]["count"] for title, pk in ids.items()} == box
    assert box == {"Warfarin": 27, "Metformin": 24, "Thyroxine": 37}
    page = next(message for message in phone.say("/record this month") if message.file)
    assert "2031-03-10 18:10 (Europe/London)" in page.file.data.decode()
    [sheet] = phone.press(page, "CSV")
    assert list(csv.reader(io.StringIO(sheet.file.data.decode("utf-8-sig"))))[1:] == [[*row, ""] for row in diary]
    for medicine in tool("send_dose_record", since="2031-03-01")["medicines"]:
        assert +Counter(medicine["totals"]) == Counter(row[2] for row in diary if row[0] == medicine["title"])

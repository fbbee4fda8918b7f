from schedule_app.models import ScheduleItem
from tests.support.telegram import DISCONNECT


def test_ok_that_arrives_only_after_a_repeat_still_counts(phone):
    phone.say("remind me in 5 minutes to turn off the stove")
    [first] = phone.wait(minutes=5)
    phone.wait(minutes=10)
    assert len(phone.reminders("stove")) > 1
    phone.say("ok", date=int(first.at) + 20)
    assert ScheduleItem.objects.get().acknowledgment_status == "acked"


def test_reply_to_a_copy_whose_sending_seemed_to_fail_counts(phone, telegram):
    phone.say("remind me in 5 minutes to turn off the stove")
    telegram.fault = lambda method, params: DISCONNECT if method == "sendMessage" else None
    first, *_ = phone.wait(minutes=5)
    telegram.fault = lambda method, params: None
    phone.wait(minutes=1)
    phone.say("ok", reply_to=first)
    assert ScheduleItem.objects.get().acknowledgment_status == "acked"

"""A person's phone, with the whole bot running inside the test: real polling, inbox, wake-ups and jobs."""

import ast
from datetime import timedelta

from django.utils import timezone
from django_q.models import Schedule

from agent_app.bot.admission import Reception
from agent_app.bot.lanes import drain
from agent_app.bot.poller import Poller
from amaya_site.accounts.scope import scoped_user, user_scope
from amaya_site.jobs.worker import run_job
from schedule_app.models import Channel

_MOST_JOBS = 5000


class Phone:
    """Each method returns the bot's new messages to this person."""

    def __init__(self, telegram, clock, user_id=1001):
        self.telegram, self.clock, self.user_id = telegram, clock, user_id
        self._work = []
        self.reception = Reception(lambda user, lane: self._work.append((user, lane)))
        self._poller = Poller(self.reception.receive)

    @property
    def messages(self):
        return [message for message in self.telegram.messages if message.chat_id == self.user_id]

    def reminders(self, title=""):
        return [message for message in self.messages if message.text.startswith("⏰") and title in message.text]

    def say(self, text=None, *, user_id=None, **extra):
        self.last_id = self.telegram.say(user_id or self.user_id, text, **extra)
        return self.deliver()

    def press(self, message, label=None, **extra):
        """Afterwards, `flash` is the line that the press showed. A button that is in a menu is found there."""
        if label and not any(label in text for text in message.buttons):
            self._open_menu(message, label)
        press_id = self.telegram.press(message, label, **extra)
        news = self.deliver()
        self.flash = self.telegram.answers.get(press_id)
        return news

    def _open_menu(self, message, label):
        for data in [data for data in message.buttons.values() if data.startswith(("menu:", "unfold:"))]:
            self.press(message, data=data)
            if any(label in text for text in message.buttons):
                return

    def deliver(self):
        """Lets the bot fetch and handle whatever Telegram holds."""
        seen = len(self.messages)
        self.clock.shift(timedelta(milliseconds=1))
        if self.telegram.updates:
            self._poller.poll()
            self.telegram.updates.clear()
        while self._work:
            user, lane = self._work.pop(0)
            with user_scope(user):
                drain(Channel.TELEGRAM, lane)
        self.wait()
        return self.messages[seen:]

    def wait(self, **span):
        """Lets time pass (`minutes=5`), running each job at the moment that its stored wake-up names."""
        seen, end = len(self.messages), timezone.now() + timedelta(milliseconds=1) + timedelta(**span)
        wake_ups = Schedule.objects.exclude(name="pulse:")  # It would beat thousands of times in a simulated day.
        for _ in range(_MOST_JOBS):
            wake_up = wake_ups.filter(next_run__lte=end).order_by("next_run").first()
            if wake_up is None:
                break
            self.clock.move_to(max(wake_up.next_run, timezone.now()))
            wake_up.delete()
            run_job(*ast.literal_eval(wake_up.args))
        else:
            raise AssertionError(f"{wake_up.name} keeps waking without getting anywhere")
        self.clock.move_to(max(end, timezone.now()))
        if user := scoped_user():
            user.refresh_from_db()
        return self.messages[seen:]

"""Reminders by email."""

from django.utils.translation import gettext_lazy as _

from schedule_app.channels.email import email_is_set_up, send_email
from schedule_app.channels.sender import Note, Sender, Setting, channel


@channel
class Email(Sender):
    name, label = "email", _("Email")
    is_push = False
    settings = (Setting("EMAIL_HOST"),)
    max_title_chars = 600

    def is_set_up(self) -> bool:
        return email_is_set_up()

    def send(self, note: Note) -> None:
        body = note.letter or note.body
        send_email(subject=note.title, body=body, message_key=note.key, thread_key=note.thread_key or note.key)

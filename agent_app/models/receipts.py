from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData

__all__ = ["Receipt"]


class Receipt(UserData):
    """What one write did, drawn from the stored row, and how to take it back."""

    receipt_id = ulid_primary_key()
    sheet = models.CharField(max_length=64, blank=True, db_index=True)  # Receipts on one sheet share a message.
    subject_id = models.CharField(max_length=26, blank=True)
    html = models.TextField()
    buttons = models.JSONField(default=list)
    reply = models.JSONField(default=dict, blank=True)  # The message that heads the sheet, on its first receipt.
    undo_step = models.CharField(max_length=64, blank=True)
    undo_data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at_utc = models.DateTimeField()
    undone_at_utc = models.DateTimeField(null=True, blank=True)
    after_undo = models.TextField(blank=True, default="")  # Plain text, such as when the task now rings.

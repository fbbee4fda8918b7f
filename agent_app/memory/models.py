from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from agent_app.models import ConversationMessage, Turn
from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData

# The scope of the user's own life. A project uses its id, so that a novel's characters never pass for facts.
PERSONAL = ""


class Fact(UserData):
    """A statement and the time over which it held. With a subject, relation and value it is also a graph's edge."""

    fact_id = ulid_primary_key()
    scope = models.CharField(_("scope"), max_length=64, blank=True, db_index=True)
    text = models.TextField(_("text"))
    subject = models.CharField(_("subject"), max_length=200, blank=True)
    relation = models.CharField(_("relation"), max_length=200, blank=True)
    value = models.CharField(_("value"), max_length=200, blank=True)
    is_standing = models.BooleanField(_("standing preference"), default=False)
    source = models.CharField(_("source"), max_length=64, blank=True)
    source_turn = models.ForeignKey(Turn, models.SET_NULL, null=True, blank=True, related_name="+")
    valid_from_utc = models.DateTimeField(_("held from"))
    valid_until_utc = models.DateTimeField(_("held until"), null=True, blank=True)
    created_at_utc = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("fact")
        verbose_name_plural = _("facts")


class Highlight(UserData):
    """L2: something the model has marked as important."""

    highlight_id = ulid_primary_key()
    subject_id = models.CharField(_("subject"), max_length=26, unique=True)  # A task, turn, fact or summary.
    text = models.TextField(_("text"))
    reason = models.TextField(_("reason"), blank=True)
    at_utc = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("highlight")
        verbose_name_plural = _("highlights")


class Summary(UserData):
    """L3: a dated summary of a task, a day or a stretch of conversation."""

    summary_id = ulid_primary_key()
    subject_id = models.CharField(_("subject"), max_length=26, blank=True)
    text = models.TextField(_("text"))
    importance = models.FloatField(_("importance"), default=0.5)
    tags = models.JSONField(_("tags"), default=list, blank=True)
    at_utc = models.DateTimeField(_("time"), db_index=True)

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")


class Note(UserData):
    """A text that a project keeps searchable in its own scope."""

    note_id = ulid_primary_key()
    scope = models.CharField(_("scope"), max_length=64)
    key = models.CharField(_("key"), max_length=200)
    text = models.TextField(_("text"))
    at_utc = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("note")
        verbose_name_plural = _("notes")
        constraints = [models.UniqueConstraint(fields=["scope", "key"], name="one_note_for_each_key")]


class FileVersion(UserData):
    """What a working-memory file held until it was replaced."""

    version_id = ulid_primary_key()
    file_name = models.CharField(_("file"), max_length=32, db_index=True)
    text = models.TextField(_("text"), blank=True)
    replaced_at_utc = models.DateTimeField(_("replaced"))

    class Meta:
        verbose_name = _("earlier version")
        verbose_name_plural = _("earlier versions")


class WithheldTurn(UserData):
    """A turn that repeats a forgotten fact, and so is never searched or shown to the model."""

    turn = models.OneToOneField(Turn, models.CASCADE, primary_key=True, related_name="withheld")


class Tidying(UserData):
    """One night's tidying: what it did, and how to take it back."""

    tidying_id = ulid_primary_key()
    at_utc = models.DateTimeField(_("time"), db_index=True)
    html = models.TextField(_("changes"), blank=True)
    change = models.JSONField(default=list, blank=True, encoder=DjangoJSONEncoder)
    undone_at_utc = models.DateTimeField(_("undone"), null=True, blank=True)

    class Meta:
        verbose_name = _("tidying")
        verbose_name_plural = _("tidyings")


class Passage(UserData):
    """The search index's entry for one message, fact, summary or note. Triggers copy it to the FTS5 table."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        FACT = "fact"
        SUMMARY = "summary"
        NOTE = "note"

    scope = models.CharField(max_length=64, blank=True)
    kind = models.CharField(max_length=7, choices=Kind)
    at_utc = models.DateTimeField()
    until_utc = models.DateTimeField(null=True)  # When a fact stopped holding. For the other kinds it equals `at_utc`.
    asks = models.BooleanField(default=False)
    speaker = models.TextField(blank=True)  # As search terms.
    terms = models.TextField(blank=True)
    message = models.OneToOneField(ConversationMessage, models.CASCADE, null=True, related_name="passage")
    fact = models.OneToOneField(Fact, models.CASCADE, null=True, related_name="passage")
    summary = models.OneToOneField(Summary, models.CASCADE, null=True, related_name="passage")
    note = models.OneToOneField(Note, models.CASCADE, null=True, related_name="passage")

    class Meta:
        indexes = [models.Index(fields=["scope", "at_utc", "until_utc"])]

    @property
    def source(self) -> ConversationMessage | Fact | Summary | Note:
        return getattr(self, self.kind)


class Embedding(UserData):
    """A passage's vector. Both forms are empty if the service refused the text."""

    passage = models.OneToOneField(Passage, models.CASCADE, primary_key=True, related_name="embedding")
    scope = models.CharField(max_length=64, blank=True)  # The passage's, so that a scan reads one index and no table.
    model = models.CharField(max_length=200)
    signs = models.BinaryField()  # A bit for each dimension.
    vector = models.BinaryField()  # A byte for each dimension.

    class Meta:
        indexes = [models.Index(fields=["scope", "model", "passage", "signs"])]


# `index_rebuild` makes these from the other models, so an export leaves them out.
DERIVED_MODELS = (Passage, Embedding)

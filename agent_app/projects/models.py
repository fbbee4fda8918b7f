from django.db import models
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.base import ulid_primary_key
from amaya_site.accounts.user_data import UserData

MOST_DAYS_AHEAD = 5 * 366  # For a plan's dates. Fitting it goes through every day up to the last of them.


class Kind(models.TextChoices):
    PLAN = "plan", _("A plan")
    WRITE = "write", _("A piece of writing")


class Status(models.TextChoices):
    RUNNING = "running", _("Under way")
    WAITING = "waiting", _("Waiting for you")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


class Hold(models.TextChoices):
    """Why a project is waiting."""

    APPROVAL = "approval", _("Waiting for your approval")
    PAUSE = "pause", _("Paused")
    CAP = "cap", _("Stopped at its limit")


class Form(models.TextChoices):
    STORY = "story", _("Story")
    REPORT = "report", _("Report")


class NodeKind(models.TextChoices):
    WRITE = "write", _("Writing")
    TASK = "task", _("Planning")
    DESIGN = "design", _("Design")
    SEARCH = "search", _("Research")


class Step(models.TextChoices):
    """What a node does next, once all its children are done."""

    BRIEF = "brief", _("Working out the brief")
    PREPARE = "prepare", _("Deciding what is needed")
    GATHER = "gather", _("Gathering the groundwork")
    JUDGE = "judge", _("Sizing up")
    SPLIT = "split", _("Outlining")
    DRAFT = "draft", _("Writing")
    SUMMARISE = "summarise", _("Summarising")
    TRACK = "track", _("Noting where things stand")
    AGGREGATE = "aggregate", _("Summing up the parts")
    ROUTE = "route", _("Choosing a specialist")
    DIVIDE = "divide", _("Dividing the question")
    DESIGN = "design", _("Designing")
    ADOPT = "adopt", _("Updating the overall design")
    QUERY = "query", _("Choosing what to look up")
    SEARCH = "search", _("Looking things up")
    BREAK_DOWN = "break_down", _("Breaking down")
    ADD_UP = "add_up", _("Adding up the estimates")
    DONE = "done", _("Done")


class Project(UserData):
    """Write it through agent_app.projects.actions, which keep the job and the chat in step."""

    project_id = ulid_primary_key()
    kind = models.CharField(_("kind"), max_length=5, choices=Kind)
    title = models.CharField(_("title"), max_length=200)
    goal = models.TextField(_("goal"))
    status = models.CharField(_("status"), max_length=9, choices=Status, default=Status.RUNNING)
    hold = models.CharField(_("waiting because"), max_length=8, choices=Hold, blank=True)
    reason = models.TextField(_("reason"), blank=True)  # Why it failed, stopped or is held up.
    created_at_utc = models.DateTimeField(_("created"))
    updated_at_utc = models.DateTimeField(_("updated"))
    approved_at_utc = models.DateTimeField(_("approved"), null=True, blank=True)

    form = models.CharField(_("form"), max_length=6, choices=Form, blank=True)
    deadline = models.DateField(_("deadline"), null=True, blank=True)
    brief = models.TextField(_("brief"), blank=True)
    overall_design = models.TextField(_("overall design"), blank=True)
    global_state = models.TextField(_("where things stand"), blank=True)
    wishes = models.JSONField(_("changes asked for"), default=list, blank=True)
    rejected_outline = models.TextField(blank=True, editable=False)
    missed_the_web = models.BooleanField(_("a web search failed"), default=False)

    calls_used = models.PositiveIntegerField(_("model calls"), default=0)
    calls_allowed = models.PositiveIntegerField(_("model calls allowed"), default=0)
    tokens_used = models.PositiveBigIntegerField(_("tokens"), default=0)
    tokens_allowed = models.PositiveBigIntegerField(_("tokens allowed"), default=0)

    # Raised when the user changes the tree, which voids the step in flight and the buttons of an older outline.
    revision = models.PositiveIntegerField(default=0, editable=False)
    setbacks = models.PositiveIntegerField(default=0, editable=False)  # Tries in a row that reached no model.
    next_step_at_utc = models.DateTimeField(null=True, blank=True, db_index=True, editable=False)  # While running.

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        ordering = ["-created_at_utc", "-project_id"]

    @property
    def status_label(self) -> str:
        return str(Hold(self.hold).label if self.hold else Status(self.status).label)

    @property
    def can_approve(self) -> bool:
        return self.hold == Hold.APPROVAL

    @property
    def can_pause(self) -> bool:
        return self.status == Status.RUNNING

    @property
    def can_resume(self) -> bool:
        return self.status not in (Status.RUNNING, Status.DONE) and not self.can_approve

    @property
    def can_cancel(self) -> bool:
        return self.status in (Status.RUNNING, Status.WAITING)


class Node(UserData):
    """One piece of a project's tree. Parts (`write`, `task`) make up the result; the others are its research."""

    node_id = ulid_primary_key()
    project = models.ForeignKey(Project, models.CASCADE, related_name="nodes", verbose_name=_("project"))
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    position = models.PositiveIntegerField(default=0)
    kind = models.CharField(_("kind"), max_length=6, choices=NodeKind)
    step = models.CharField(_("next step"), max_length=10, choices=Step)
    title = models.CharField(_("title"), max_length=200)
    goal = models.TextField(_("goal"), blank=True)
    after = models.JSONField(default=list, blank=True)  # The positions of the siblings that it depends on.
    output = models.TextField(_("output"), blank=True)  # Text, a design or findings.
    summary = models.TextField(_("summary"), blank=True)
    fact_ids = models.JSONField(default=list, blank=True)  # What it added to the project's graph.

    designs = models.TextField(_("designs"), blank=True)  # A part's design nodes, gathered.
    findings = models.TextField(_("findings"), blank=True)  # A part's search nodes, gathered.
    specialist = models.CharField(_("specialist"), max_length=20, blank=True)
    queries = models.JSONField(_("queries"), default=list, blank=True)

    level = models.CharField(_("level"), max_length=10, blank=True)
    words_wanted = models.PositiveIntegerField(_("words wanted"), default=0)
    words_written = models.PositiveIntegerField(_("words written"), default=0)
    state = models.TextField(blank=True)  # The global state at the end of its text.
    wish = models.TextField(_("change asked for"), blank=True)

    minutes = models.PositiveIntegerField(_("estimate in minutes"), default=0)
    not_before = models.DateField(_("not before"), null=True, blank=True)
    due = models.DateField(_("due"), null=True, blank=True)

    class Meta:
        verbose_name = _("project node")
        verbose_name_plural = _("project nodes")
        ordering = ["position"]

    @property
    def is_part(self) -> bool:
        return self.kind in (NodeKind.WRITE, NodeKind.TASK)

    @property
    def is_done(self) -> bool:
        return self.step == Step.DONE


class Source(UserData):
    """Something that a search really retrieved. A report can cite nothing else."""

    class Origin(models.TextChoices):
        WEB = "web", _("The web")
        TASK = "task", _("Your tasks")
        MEMORY = "memory", _("What you told Amaya")

    source_id = ulid_primary_key()
    project = models.ForeignKey(Project, models.CASCADE, related_name="sources", verbose_name=_("project"))
    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=6, choices=Origin)
    title = models.TextField(_("title"))
    url = models.TextField(blank=True)
    excerpt = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_source_for_each_number")]

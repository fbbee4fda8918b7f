"""Working memory: three Markdown files that the model writes and the user may edit by hand."""

from pathlib import Path

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.memory.journal import step_record
from agent_app.memory.models import FileVersion
from agent_app.memory.text import lines_within, shorten_bytes
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import InvalidInput, NotFound, StorageError
from amaya_site.files import write_atomically
from amaya_site.text import storable

CONVERSATION, PLAN, CONTEXT = "conversation.md", "plan.md", "context.md"
MAX_BYTES = {CONVERSATION: 6000, PLAN: 4000, CONTEXT: 4000}
VERSIONS_KEPT = 30


class WorkingMemory:
    """The files of the user in scope. Nothing is cached, so an edit by hand counts from the next message."""

    def path(self, file_name: str) -> Path:
        if file_name not in MAX_BYTES:
            raise InvalidInput(_("Working memory has only these files: %(names)s.") % {"names": ", ".join(MAX_BYTES)})
        return current_user().folder / "work_memory" / file_name

    def load(self, file_name: str) -> str:
        try:
            content = self.path(file_name).read_bytes()
        except FileNotFoundError:
            return ""
        return storable(content.decode("utf-8-sig", errors="replace")).replace("\r\n", "\n").strip()

    def excerpt(self, file_name: str) -> str:
        """What a prompt may hold of it, since an edit by hand is under no limit. The summary keeps its newest end."""
        order = -1 if file_name == CONVERSATION else 1
        lines = [shorten_bytes(line, MAX_BYTES[file_name]) for line in self.load(file_name).splitlines()]
        return "\n".join(lines_within(lines[::order], MAX_BYTES[file_name] + 1)[::order])

    def save(self, file_name: str, content: str) -> None:
        """Raises `InvalidInput`, and keeps the file as it was, if the content is over the file's limit."""
        self.path(file_name)
        content = storable(content).strip()
        if (size := len(content.encode())) > MAX_BYTES[file_name]:
            raise InvalidInput(
                _("%(file)s would be %(size)s bytes, and the most is %(most)s. Write a shorter version.")
                % {"file": file_name, "size": size, "most": MAX_BYTES[file_name]}
            )
        self.overwrite(file_name, content)

    @user_transaction
    def append(self, file_name: str, content: str) -> None:
        self.save(file_name, f"{self.load(file_name)}\n{content.strip()}")

    def versions(self, file_name: str) -> QuerySet[FileVersion]:
        """What the file held before, the latest first."""
        return FileVersion.objects.filter(file_name=self.path(file_name).name).order_by("-replaced_at_utc", "-pk")

    @user_transaction
    def restore(self, file_name: str, version_id: str = "") -> None:
        """Brings back that version, or else the latest. What it replaces becomes a version in turn."""
        versions = self.versions(file_name)
        version = (versions.filter(pk=version_id) if version_id else versions).first()
        if version is None:
            raise NotFound(_("No such earlier version of %(file)s is kept.") % {"file": file_name})
        self.overwrite(file_name, version.text)

    @user_transaction  # Its lock also keeps two processes from writing at once.
    def overwrite(self, file_name: str, content: str, *, keep_version: bool = True) -> None:
        """Applies no limit, because what is being put back may have been written by hand."""
        before = self.load(file_name)
        if content == before:
            return
        if before and keep_version:
            FileVersion.objects.create(file_name=file_name, text=before, replaced_at_utc=timezone.now())
            FileVersion.objects.filter(pk__in=self.versions(file_name)[VERSIONS_KEPT:]).delete()
        try:
            write_atomically(self.path(file_name), f"{content}\n".encode())
        except OSError as error:
            raise StorageError(f"{file_name} cannot be written: {error.strerror}.") from error
        step_record(file=file_name, before=before, after=content)

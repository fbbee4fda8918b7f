"""Skills: folders with a SKILL.md of instructions. They are only ever read, and nothing in them is executed."""

import logging
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from django.conf import settings

from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import one_line, shorten, storable

logger = logging.getLogger(__name__)

MAIN_FILE = "SKILL.md"
MOST_BYTES = 16_000
DESCRIPTION_CHARS = 200
MOST_PAGES = 30
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*\n(.*)", re.DOTALL)
_NAME = re.compile(r"[\w-]{1,64}")


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    tool_groups: tuple[str, ...]
    instructions: str
    folder: Path

    def pages(self) -> list[str]:
        """The folder's other Markdown files, which the instructions may refer to."""
        files = (file for file in self.folder.rglob("*.md") if _is_inside(file, self.folder))
        return sorted({file.relative_to(self.folder).as_posix() for file in files} - {MAIN_FILE})[:MOST_PAGES]

    def page(self, name: str) -> str:
        if name not in self.pages():
            raise NotFound(f"{self.name} has no such page. It has: {', '.join(self.pages()) or 'none'}.")
        return _read(self.folder / name)


def all_skills() -> dict[str, Skill]:
    """A user's own skill takes the place of a built-in one with its name. A broken one is logged and left out."""
    files = [*_built_in_files(settings.TEMPLATE_DIR), *_files_in(current_user().folder)]
    return {skill.name: skill for skill in map(_load_if_there, files) if skill}


def _files_in(folder: Path) -> list[Path]:
    root = folder / "skills"
    return [file for file in sorted(root.glob(f"*/{MAIN_FILE}")) if _is_inside(file, root)]


_built_in_files = cache(_files_in)  # They come with the code, so a new one needs a restart as code does.


def skill_get(name: str) -> Skill:
    skills = all_skills()
    if skill := skills.get(name.strip().lower()):
        return skill
    raise NotFound(f"There is no such skill. Choose from {', '.join(skills)}.")


def _is_inside(file: Path, folder: Path) -> bool:
    """A link must not lead the model to a file that belongs to something else."""
    return file.is_file() and file.resolve().is_relative_to(folder.resolve())


def _load_if_there(file: Path) -> Skill | None:
    try:
        return _load(file, file.stat().st_mtime_ns)
    except OSError:  # It has gone since it was listed.
        return None


@lru_cache(maxsize=256)
def _load(file: Path, modified_ns: int) -> Skill | None:
    """`modified_ns` is only part of the cache's key, so that an edited file is read again."""
    try:
        return _parse(_read(file), file.parent)
    except (InvalidInput, OSError) as error:
        logger.warning("The skill in %s is left out: %s", file.parent, error)
        return None


def _read(file: Path) -> str:
    if file.stat().st_size > MOST_BYTES:
        raise InvalidInput(f"{file.name} is over {MOST_BYTES} bytes.")
    return storable(file.read_text("utf-8-sig", errors="replace"))


def _parse(text: str, folder: Path) -> Skill:
    import yaml

    if not (match := _FRONT_MATTER.fullmatch(text.lstrip())):
        raise InvalidInput("it must begin with its name and description between two lines of ---.")
    try:
        fields = yaml.load(match[1], yaml.BaseLoader)  # This loader makes only strings, lists and mappings.
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(f"its front matter is not YAML: {one_line(str(error))}") from error
    if not (isinstance(fields, dict) and isinstance(fields.get("description"), str) and fields["description"]):
        raise InvalidInput("it has no description.")
    name, groups = fields.get("name") or folder.name, fields.get("tool-groups", [])
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InvalidInput("its name may hold only letters, digits and hyphens.")
    groups = groups.replace(",", " ").split() if isinstance(groups, str) else groups
    description = shorten(one_line(fields["description"]), DESCRIPTION_CHARS)
    return Skill(name.lower(), description, tuple(g for g in groups if isinstance(g, str)), match[2].strip(), folder)

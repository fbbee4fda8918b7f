"""Puts a work's texts together as Markdown. No model is involved, so the order and the sources are exact."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.utils import translation
from django.utils.translation import gettext as _

from agent_app.projects import citations
from agent_app.projects.levels import HEADED
from agent_app.projects.models import Node, Project, Source
from agent_app.projects.tree import Tree
from amaya_site.accounts.models import Language
from amaya_site.accounts.scope import current_user
from amaya_site.files import write_atomically
from amaya_site.text import has_chinese

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>]")
_UNFIT_FOR_A_FILE_NAME = re.compile(r"[^\w -]+")


def manuscript_text(project: Project) -> str:
    """All that is written so far, with a list of the sources that it cites."""
    tree = Tree(project)
    texts = dict(project.nodes.filter(words_written__gt=0).values_list("pk", "output"))
    body = "\n\n".join(_blocks(tree, tree.root, texts, depth=1))
    sources = {source.number: source for source in project.sources.all()}
    used = [sources[number] for number in citations.cited(body) if number in sources]
    blocks = [citations.relabelled(body, {source.number: str(place) for place, source in enumerate(used, 1)})]
    with translation.override(Language.CHINESE if has_chinese(project.title) else Language.ENGLISH):
        if not all(leaf.words_written for leaf in tree.leaves()):
            blocks.append(f"*{_('Unfinished: the rest has not been written.')}*")
        if used:
            blocks += [f"## {_('Sources')}", "\n".join(f"{n}. {_reference(one)}" for n, one in enumerate(used, 1))]
    return "\n\n".join(blocks) + "\n"


def manuscript_save(project: Project) -> str:
    """Returns the file's path inside the user's folder."""
    path = manuscript_path(project)
    write_atomically(path, manuscript_text(project).encode())
    return path.relative_to(current_user().folder).as_posix()


def manuscript_path(project: Project) -> Path:
    return current_user().folder / "projects" / f"{project.pk}.md"


def manuscript_name(project: Project) -> str:
    stem = " ".join(_UNFIT_FOR_A_FILE_NAME.sub(" ", project.title).split())[:60]
    return f"{stem or project.pk}.md"


def _blocks(tree: Tree, node: Node, texts: dict[str, str], *, depth: int) -> Iterator[str]:
    if node is tree.root or node.level in HEADED:
        yield f"{'#' * depth} {_literal(node.title)}"
    elif node.level == "scene" and node is not tree.siblings(node)[0]:
        yield "* * *"
    if node.pk in texts:
        yield texts[node.pk]
    for part in filter(tree.words_written, tree.parts(node)):
        yield from _blocks(tree, part, texts, depth=depth + 1)


def _reference(source: Source) -> str:
    if source.url:
        return f"{_literal(source.title)} <{source.url}>"
    return f"{Source.Origin(source.origin).label}: {_literal(source.title)}"


def _literal(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)

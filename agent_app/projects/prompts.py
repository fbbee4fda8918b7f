"""What a step is told. Each part has a budget in characters, so a prompt is the same size in chapter 2 and in 200."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_app.llm.untrusted import as_data, defused
from agent_app.projects.models import Node, NodeKind
from agent_app.projects.tree import Tree
from amaya_site.text import one_line, shorten

DESIGN_CHARS = 3000
STATE_CHARS = 1800
GATHERED_CHARS = 3500
_REQUEST_CHARS = 6000
_WISHES_CHARS = 2400
_BRIEF_CHARS = 2500
_PLACE_CHARS = 2400
_RESULTS_CHARS = 6000
_TEXT_CHARS = 1200
_MATERIAL_CHARS = 10_000


def fitted(texts: Sequence[str], budget: int) -> list[str]:
    """Short texts stay whole, and the long ones share what is left."""
    limits = {}
    for taken, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        limits[index] = min(len(texts[index]), max(budget // (len(texts) - taken), 1))
        budget -= limits[index]
    return [shorten(text, limits[index]) for index, text in enumerate(texts)]


@dataclass(frozen=True)
class Briefing:
    """The templates read these properties, so a step pays only for those that its prompt uses."""

    tree: Tree
    node: Node
    material_texts: Sequence[str] = ()
    scale: float = 1  # Less for a model that has refused the prompt as too long.

    @property
    def request(self) -> str:
        return self._fit([self.tree.project.goal], _REQUEST_CHARS)

    @property
    def wishes(self) -> str:
        return self._fit([f"- {wish}" for wish in self.tree.project.wishes], _WISHES_CHARS, "\n")

    @property
    def brief(self) -> str:
        return self._fit([self.tree.project.brief], _BRIEF_CHARS)

    @property
    def overall_design(self) -> str:
        return self._fit([self.tree.project.overall_design], DESIGN_CHARS)

    @property
    def rejected_outline(self) -> str:
        project = self.tree.project
        return "" if project.approved_at_utc else self._fit([project.rejected_outline], _RESULTS_CHARS)

    @property
    def global_state(self) -> str:
        """As it stood before this node, so a section that is redone does not know how the story ends."""
        before = self._written_before()
        return self._fit([before[-1].state], STATE_CHARS) if before else ""

    @property
    def latest_text(self) -> str:
        before = self._written_before()
        return defused(_ending(before[-1].output, round(_TEXT_CHARS * self.scale))) if before else ""

    @property
    def following_text(self) -> str:
        leaves = self.tree.leaves()
        following = leaves[leaves.index(self.node) + 1 :] if self.node in leaves else []
        return self._fit([following[0].output], _TEXT_CHARS // 2) if following else ""

    @property
    def place(self) -> str:
        """The way down from the root, with the node's own siblings, and the neighbours of each ancestor."""
        lines = self._place_lines(self.tree.root, depth=0) if self.node is not self.tree.root else []
        return self._fit(lines, _PLACE_CHARS, "\n")

    @property
    def results(self) -> str:
        """The designs and findings that this node and its ancestors rest on, the nearest first."""
        texts = [text for node in [self.node, *self.tree.ancestors(self.node)] for text in self._research(node)]
        return self._fenced(texts, _RESULTS_CHARS, source="designs and findings of this project")

    @property
    def material(self) -> str:
        return self._fenced(self.material_texts, _MATERIAL_CHARS, source="material for this step")

    def _research(self, node: Node) -> list[str]:
        if node.is_part:
            return [node.designs, node.findings]
        return [f"{other.title}:\n{other.output}" for other in self.tree.siblings(node) if other.is_done]

    def _place_lines(self, node: Node, *, depth: int) -> list[str]:
        mark = "YOU ARE HERE: " if node is self.node else "(done) " * (node.is_done and node.kind != NodeKind.TASK)
        about = "" if node in (self.node, self.tree.root) else (node.is_done and node.summary) or node.goal
        dates = "".join(f" ({name} {day})" for name, day in [("from", node.not_before), ("due", node.due)] if day)
        lines = [f"{'  ' * depth}- {mark}{self.tree.label(node)}{dates}" + (about and f": {one_line(about)}")]
        path = [self.node, *self.tree.ancestors(self.node)]
        if node in path[1:]:
            onward = path[path.index(node) - 1]
            shown = [
                n for n in self.tree.siblings(onward) if onward is self.node or abs(n.position - onward.position) < 2
            ]
            lines += [line for child in shown for line in self._place_lines(child, depth=depth + 1)]
        return lines

    def _written_before(self) -> list[Node]:
        nodes = list(self.tree.walk())
        return [node for node in nodes[: nodes.index(self.node)] if node.words_written]

    def _fenced(self, texts: Sequence[str], budget: int, *, source: str) -> str:
        """Findings repeat what the web said, so they are never given as instructions."""
        text = self._fit(texts, budget)
        return text and as_data(text, source=source)

    def _fit(self, texts: Sequence[str], budget: int, separator: str = "\n\n") -> str:
        texts = [text for text in texts if text]
        return defused(separator.join(fitted(texts, round(budget * self.scale) - len(texts) * len(separator))))


def _ending(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"…{text[-limit:]}"

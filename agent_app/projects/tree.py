"""A project's nodes, read in one query. Their long texts are fetched only when touched."""

from collections import defaultdict
from collections.abc import Iterator

from agent_app.projects.models import Node, Project

_SELDOM_READ = ("output", "designs", "findings", "state", "queries", "fact_ids")


class Tree:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._nodes = {node.pk: node for node in project.nodes.defer(*_SELDOM_READ)}
        self._children: dict[str | None, list[Node]] = defaultdict(list)
        for node in self._nodes.values():
            self._children[node.parent_id].append(node)
        [self.root] = self._children[None]

    def children(self, node: Node) -> list[Node]:
        return self._children[node.pk]

    def parts(self, node: Node) -> list[Node]:
        return [child for child in self.children(node) if child.is_part]

    def parent(self, node: Node) -> Node | None:
        return self._nodes[node.parent_id] if node.parent_id else None

    def ancestors(self, node: Node) -> list[Node]:
        """The nearest first."""
        parent = self.parent(node)
        return [parent, *self.ancestors(parent)] if parent else []

    def siblings(self, node: Node) -> list[Node]:
        """Itself included: the other parts for a part, the other designs and searches for one of those."""
        return [other for other in self._children[node.parent_id] if other.is_part == node.is_part]

    def dependencies(self, node: Node) -> list[Node]:
        return [other for other in self.siblings(node) if other.position in node.after]

    def walk(self, node: Node | None = None) -> Iterator[Node]:
        """In the order of reading, each node before its children."""
        yield (node := node or self.root)
        for child in self.children(node):
            yield from self.walk(child)

    def all_parts(self) -> list[Node]:
        """Those below the root."""
        return [node for node in self.walk() if node.is_part][1:]

    def leaves(self, node: Node | None = None) -> list[Node]:
        return [part for part in self.walk(node) if part.is_part and not self.parts(part)]

    def number(self, node: Node) -> str:
        """Such as 2.1, for a part. The root has none."""
        path = [node, *self.ancestors(node)][-2::-1]
        return ".".join(str(self.siblings(part).index(part) + 1) for part in path)

    def label(self, node: Node) -> str:
        return f"{self.number(node)} {node.title}".strip() if node.is_part else node.title

    def words_written(self, node: Node | None = None) -> int:
        return sum(leaf.words_written for leaf in self.leaves(node))

    def next_node(self) -> Node | None:
        """The whole recursion: a node takes its next step once its children are done, and they go in order."""
        node = self.root
        while child := next((child for child in self.children(node) if not child.is_done), None):
            node = child
        return None if node.is_done else node

"""The import hook that notices when a released name is asked for, and only then loads `amaya_compat`.

Django and Python both probe for modules and attributes that do not exist. The table is plain text, so that such a
probe can be told from an old name without importing anything.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

TABLE = Path(__file__).parent.parent / "amaya_compat" / "moves.txt"


class Moves:
    """The table, whose format is described at the top of amaya_compat/moves.txt."""

    def __init__(self, table: str) -> None:
        self.modules: dict[str, str] = {}
        self.names: dict[str, dict[str, tuple[str, str]]] = {}  # By old module and name: the new module and name.
        uncommented = "\n".join(line.partition("#")[0].rstrip() for line in table.splitlines())
        for line in filter(None, uncommented.replace("\n ", " ").splitlines()):
            self._add(line)
        self.packages = {package for old in (*self.modules, *self.names) for package in _packages_above(old)}

    def new_module(self, old: str) -> str | None:
        """A module with no line of its own follows the nearest package that has one."""
        for moved in (old, *_packages_above(old)):
            if moved in self.modules:
                return self.modules[moved] + old.removeprefix(moved)
        return None

    def _add(self, line: str) -> None:
        source, _, new = (part.strip() for part in line.partition("->"))
        old, _, names = (part.strip() for part in source.partition(":"))
        if len(old.split()) != 1 or len(new.split()) != 1:
            raise ValueError(f"This is not a move: {line}")
        if not names:
            self.modules[old] = new
        for name in names.split():
            old_name, _, new_name = name.partition("=")
            self.names.setdefault(old, {})[old_name] = (new, new_name or old_name)


class Finder:
    def __init__(self, moves: Moves) -> None:
        self.moves = moves

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is None:  # The top-level packages never move.
            return None
        if not self.moves.new_module(name):
            if name not in self.moves.names and name not in self.moves.packages:
                return None
            # A folder left with only its __pycache__ is found too, but has no origin.
            if (spec := PathFinder.find_spec(name, path)) and spec.origin:
                spec.loader = _StillThere(name, spec.origin, self.moves)
                return spec
        return import_module("amaya_compat._modules").spec_for(name, self.moves)


class _StillThere(SourceFileLoader):
    """Loads a module as usual, and then lets it answer for the names that have left it."""

    def __init__(self, name: str, path: str, moves: Moves) -> None:
        super().__init__(name, path)
        self.moves = moves

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        serve_names(module, self.name, self.moves)


def serve_names(module: ModuleType, old: str, moves: Moves) -> None:
    """Makes `module` answer for whatever the table says was once in `old`."""
    names, fallback = moves.names.get(old, {}), vars(module).get("__getattr__")

    def find(name: str) -> object:
        if name in names:
            new_module, new_name = names[name]
            return getattr(import_module(new_module), new_name)
        child = f"{old}.{name}"
        if child in moves.modules or (module.__name__ != old and (child in moves.names or child in moves.packages)):
            return import_module(child)
        if fallback:
            return fallback(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)

    if old in moves.packages:
        vars(module).setdefault("__path__", [])  # Python looks for submodules only in what has one.
    if names or old in moves.packages:
        vars(module)["__getattr__"] = find


def install() -> None:
    # First, or a module in a moved package would be loaded a second time under its old name.
    sys.meta_path.insert(0, Finder(Moves(TABLE.read_text("utf-8"))))


def _packages_above(module: str) -> list[str]:
    """The nearest first."""
    parts = module.split(".")
    return [".".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]

"""Makes the modules that no longer have a file."""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from amaya_site.old_names import Moves, serve_names


def spec_for(old: str, moves: Moves) -> ModuleSpec | None:
    new = moves.new_module(old)
    if new and find_spec(new):
        return ModuleSpec(old, _Moved(new, moves))
    if old in moves.names or old in moves.packages:
        return ModuleSpec(old, _Split(moves))
    return None


class _Moved(Loader):
    """The old path gives the new module itself, so that patches reach it and its models are registered once."""

    def __init__(self, new: str, moves: Moves) -> None:
        self.new, self.moves = new, moves

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        sys.modules[old] = import_module(self.new)
        serve_names(sys.modules[old], old, self.moves)


class _Split(Loader):
    """An empty module, whose names are fetched one by one from wherever they went."""

    def __init__(self, moves: Moves) -> None:
        self.moves = moves

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__all__"] = [*self.moves.names.get(module.__name__, ())]
        serve_names(module, module.__name__, self.moves)

"""The openai SDK imports some 570 modules of types, which take 12 MiB and half a second, and which Amaya never uses."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def import_openai() -> Any:
    """The whole SDK, except that its two largest packages of types load when a name in them is first used."""
    sdk = find_spec("openai")
    if sdk and "openai" not in sys.modules:
        types = _deferred("openai.types", inside=sdk.submodule_search_locations)
        vars(types)["responses"] = _deferred("openai.types.responses", inside=types.__path__)
    return import_module("openai")


def _deferred(name: str, *, inside: Any) -> ModuleType:
    """Unlike `importlib.util.LazyLoader`, this lets a submodule be imported without running the package."""
    spec = PathFinder.find_spec(name, inside)
    assert spec
    package = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> Any:
        assert spec.loader
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
    return package

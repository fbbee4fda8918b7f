import pkgutil
from functools import cache
from importlib import import_module


@cache
def import_submodules(package: str) -> None:
    """Imports every module of `package`, so that adding a file is enough to register what it declares."""
    for module in pkgutil.iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")

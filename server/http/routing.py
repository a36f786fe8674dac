"""Each module in `routes` is served, with no list to keep up."""

import importlib
import pkgutil
from types import ModuleType

from gofer.server.http import routes


def modules() -> list[ModuleType]:
    found = pkgutil.iter_modules(routes.__path__)
    return [importlib.import_module(f"{routes.__name__}.{one.name}") for one in found]

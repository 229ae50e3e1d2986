"""One package for each program. Its `adapter.py` defines `ADAPTER`: see base.py."""

import functools
import importlib
import pkgutil

from tmux_lookout.adapters.base import Adapter


@functools.cache
def installed() -> dict[str, Adapter]:
    """Every adapter, by its program's name."""
    packages = (m.name for m in pkgutil.iter_modules(__path__) if m.ispkg and m.name != "shared")
    found = (importlib.import_module(f"{__name__}.{name}.adapter").ADAPTER for name in packages)
    return {adapter.program: adapter for adapter in found}

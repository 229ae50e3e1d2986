import importlib
import os
import platform
import sys

from rig import Sandbox

SUITES = (
    "screen",
    "programs",
    "places",
    "idle",
    "interfaces",
    "load",
    "soak",
    "hosts",
    "optimisations",
)

chosen = sys.argv[1:] or SUITES
if not set(chosen) <= set(SUITES):
    sys.exit(f"choose from {', '.join(SUITES)}")
with Sandbox() as box:
    print(f"{box.tmux('-V')}, Python {platform.python_version()}, {os.cpu_count()} cores")
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"bench.{name}").run()

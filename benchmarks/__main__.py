"""`python -m benchmarks [NAME ...]` prints a table, and exits non-zero on a miss."""

import asyncio
import importlib
import pkgutil
import sys
from pathlib import Path


async def main(names: list[str]) -> bool:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    met = True
    print("| Measure | Result | Target | From |\n|---|---|---|---|")
    for name in names or sorted(set(found) - {"__main__", "common", "crowd"}):
        async for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(figure.row(), flush=True)
            met &= figure.met
    return met


sys.exit(0 if asyncio.run(main(sys.argv[1:])) else 1)

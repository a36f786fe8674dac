"""Whether every Google Discovery document imports, with types that pass `deno check`."""

import asyncio
import time
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import Figure
from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox import typescript
from gofer.services.extensions.sources import discovery
from tests.descriptions import discovery_documents, tools_in, type_errors

BATCH = 40


async def measure() -> AsyncIterator[Figure]:
    files, start = discovery_documents(), time.perf_counter()
    refused, skipped, empty, failed, operations = [], [], [], [], 0
    for first in range(0, len(files), BATCH):
        with TemporaryDirectory() as folder:
            written = []
            for file in files[first : first + BATCH]:
                try:
                    found = discovery.describe(file.read_bytes(), None)
                except GoferError as error:
                    refused.append(f"{file.name}: {error}")
                    continue
                operations += len(found.operations)
                notes = skipped if found.operations else empty
                notes += [f"{file.name}: {warning}" for warning in found.warnings]
                written.append(Path(folder, f"{file.stem}.ts"))
                written[-1].write_text(typescript.declarations(tools_in("google", found)))
            if await asyncio.to_thread(type_errors, *written):
                failed += [
                    f"{one.stem}: {why[:200]}" for one in written if (why := type_errors(one))
                ]
    imported, seconds = len(files) - len(refused), time.perf_counter() - start
    detail = " ".join([f"{operations:,} operations in {seconds:.0f} s.", *refused, *empty])
    yield Figure("Discovery documents imported", imported, len(files), detail, "", at_least=True)
    yield Figure("Discovery operations skipped", len(skipped), 0, " ".join(skipped), "")
    detail = " ".join(" ".join(failed).split())
    yield Figure("Discovery documents whose types fail `deno check`", len(failed), 0, detail, "")

"""What a bug report needs to say about an installation.

It is built only from versions, kinds and codes. No text that a person or a server wrote is in it,
so nothing has to be found and taken out.
"""

import platform
import re
import sqlite3
from importlib import metadata

from gofer import __version__
from gofer.server import settings
from gofer.server.container import Container
from gofer.server.ops.doctor import Finding
from gofer.services.base.model import prices

PACKAGES = (
    "composio-client",
    "dbos",
    "deno",
    "openai",
    "imapclient",
    "sqlalchemy",
    "fastapi",
    "mcp",
)


async def write(container: Container, person: str, findings: list[Finding]) -> str:
    given = container.settings
    database = "Postgres" if given.database_url else f"SQLite {sqlite3.sqlite_version}"
    release = re.match(r"[\d.]*", platform.release())  # The rest can name the machine's builder.
    system = f"{platform.system()} {release[0] if release else ''} on {platform.machine()}"
    lines = [
        f"Gofer {__version__}, Python {platform.python_version()}, {system}, {database}",
        f"Packages: {', '.join(f'{name} {metadata.version(name)}' for name in PACKAGES)}",
        f"Settings that are set: {', '.join(settings.names_set(given)) or 'none'}",
    ]
    if all(finding.ok for finding in findings if finding.name == "Database"):
        setup = container.model.with_models(
            await container.db.of(person).read(container.model.setups.current)
        )
        lines.append(f"Model server: {setup.server.title}, {'a' if setup.key else 'no'} key")
        for purpose, name in setup.models.items():
            public = await prices.public_name(setup, name)
            lines.append(f"Model for {purpose}: {public or 'one that no public list has'}")
    for finding in findings:
        subject = f" ({finding.subject})" if finding.subject else ""
        lines.append(f"{finding.name}{subject}: {'ok' if finding.ok else finding.code}")
    return "\n".join(lines)

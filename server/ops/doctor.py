"""Checks each thing that Gofer depends on, and says how to mend it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gofer.server.container import Container
from gofer.services.base.errors import GoferError
from gofer.services.core.sandbox import Answer, Script


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str


async def examine(container: Container) -> list[Finding]:
    checks: dict[str, Callable[[Container], Awaitable[str]]] = {
        "Deno": _deno,
        "Database": _database,
        "Model": _model,
        "Mail": _mail,
    }
    findings = []
    for name, check in checks.items():
        try:
            findings.append(Finding(name, True, await check(container)))
        except (GoferError, OSError) as error:
            findings.append(Finding(name, False, str(error)))
    return findings


async def _deno(container: Container) -> str:
    async def no_tools(path: str, argument: object) -> Answer:
        return Answer(0)

    script = Script("return Deno.version.deno as string", {}, 0, 0, "UTC")
    result = await container.sandbox.run(script, no_tools)
    if not result.success:
        fix = "Reinstall Gofer, which brings its own Deno; or raise GOFER_SCRIPT_MEMORY_MB."
        raise GoferError("no_deno", f"{result.error} {result.stderr[:300]}", fix=fix)
    return f"Version {result.output} runs scripts."


async def _database(container: Container) -> str:
    if verdict := container.db.backend.check():
        raise GoferError("bad_database", f"It is damaged ({verdict}).", fix="Restore a backup.")
    return f"{container.db.backend.name} is sound and up to date."


async def _model(container: Container) -> str:
    settings, access = container.settings, container.model.access
    key = await access.required_key(container.store)
    offered = await container.model.check(key, settings.interaction_model)
    known = {*offered, *(str(name).removesuffix(":latest") for name in offered)}  # as Ollama lists
    wanted = {settings.interaction_model, settings.execution_model}
    if len(offered) > 1 and (missing := wanted - known):  # a lone model takes any name
        raise GoferError(
            "unknown_model",
            f"The server does not list {' or '.join(sorted(missing))}.",
            fix="Set GOFER_INTERACTION_MODEL and GOFER_EXECUTION_MODEL to one of its own, "
            f"such as {offered[0]}.",
        )
    return f"{access.base_url} answers{' and takes the key' if key else ''}."


async def _mail(container: Container) -> str:
    rows = await container.accounts.all(container.store)
    for row in rows:
        async with container.accounts.opened(container.store, row) as mailbox:
            await mailbox.check()
    if not rows:
        settings = [provider.setting_names for provider in container.accounts.providers.values()]
        ways = "".join(f", or set {' and '.join(names)}" for names in settings if names)
        return f"Not connected. Use the Connections page{ways}."
    return f"Signed in to {', '.join(row.name for row in rows)}."

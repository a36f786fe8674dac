"""Stores skills. Every change also updates the tools under `tools.skills`."""

import re
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import Skill, skills
from gofer.services.core.toolbox import policies
from gofer.services.extensions.skills.manifest import Manifest
from gofer.services.extensions.sources import records
from gofer.services.extensions.sources.kind import Description

SOURCE = "skills"
_ID = re.compile(r"\w[\w-]{0,63}", re.ASCII)
_WITHOUT_MODULE = (skills.c.id, skills.c.hash, skills.c.manifest)


class SkillView(JsonShape):
    """A skill with its manifest. `input` and `output` are JSON Schemas."""

    id: str
    hash: str
    description: str
    input: dict[str, Any]
    output: dict[str, Any]
    tools: list[str]


def checked_id(skill_id: str | None) -> str:
    if skill_id is None:
        raise GoferError("no_skill", "No skill was given.", fix="Name one by its id.")
    if not skill_id.strip():
        raise GoferError("empty_id", "The skill's id is empty.")
    return skill_id


def check_free(tx: Tx, skill_id: str) -> None:
    # JavaScript looks up `then` and `toJSON` when `tools.skills` is awaited or printed.
    if not _ID.fullmatch(skill_id) or skill_id in ("then", "toJSON"):
        fix = "Use up to 64 letters, digits, _ and -."
        raise GoferError("invalid_id", f"{skill_id[:80]!r} cannot name a skill.", fix=fix)
    if tx.first(skills, columns=[skills.c.id], id=skill_id):
        message = f"The skill {skill_id} is already loaded."
        raise GoferError("already_loaded", message, fix="Unload it first, or choose another id.")


def add(tx: Tx, skill_id: str, digest: str, manifest: Manifest, module: bytes) -> SkillView:
    check_free(tx, skill_id)
    tx.insert(skills, id=skill_id, hash=digest, manifest=manifest.model_dump(), module=module)
    _publish(tx)
    return view_of(find(tx, skill_id))


def remove(tx: Tx, skill_id: str) -> None:
    tx.delete(skills, id=find(tx, skill_id).id)
    _publish(tx)


def find(tx: Tx, skill_id: str) -> Skill:
    if row := _ID.fullmatch(skill_id) and tx.first(skills, columns=_WITHOUT_MODULE, id=skill_id):
        return row
    known = ", ".join(row.id for row in listed(tx)[:30]) or "none"
    message = f"The skill {skill_id[:80]!r} was not found."
    raise GoferError("not_found", message, fix=f"Loaded: {known}.")


def listed(tx: Tx) -> list[Skill]:
    return tx.all(skills, columns=_WITHOUT_MODULE, order=skills.c.id)


def module(tx: Tx, skill_id: str, digest: str) -> bytes:
    if not (row := tx.first(skills, id=skill_id, hash=digest)):
        raise replaced_error(skill_id)
    return row.module


def replaced_error(skill_id: str) -> GoferError:
    return GoferError("conflict", f"The skill {skill_id} was replaced after this call began.")


def is_usable(tx: Tx, skill_id: str) -> bool:
    loaded = _ID.fullmatch(skill_id) and tx.first(skills, columns=[skills.c.id], id=skill_id)
    blocks = (policies.covers(r, f"{SOURCE}.{skill_id}", "write") for r in policies.blocking(tx))
    return bool(loaded) and not any(blocks)


def view_of(row: Skill) -> SkillView:
    return {
        "id": row.id,
        "hash": row.hash,
        "description": row.manifest["description"],
        "input": row.manifest["input"],
        "output": row.manifest["output"],
        "tools": row.manifest["tools"],
    }


def _publish(tx: Tx) -> None:
    operations = [Manifest(**row.manifest).operation(row.id, row.hash) for row in listed(tx)]
    records.publish(tx, SOURCE, Description(operations, title="Wasm skills"))

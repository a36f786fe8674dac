"""The policies that allow tools, ask first, or block them."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from server.routes import OK, App, Id, Mine, Scoped, Text, visible_scopes
from services.storage import Tx
from services.toolbox import policies
from services.toolbox.tool import Effect

router = APIRouter()


class NewPolicy(BaseModel):
    action: policies.Action
    tool: Text = "*"
    effect: Effect | None = None
    conditions: dict[Text, Text] = Field({}, max_length=20)


class Question(BaseModel):
    path: Text
    arguments: dict[str, Any] = {}


@router.get("/policies")
async def list_policies(store: Mine) -> dict[str, Any]:
    def views(tx: Tx) -> list[dict[str, Any]]:
        found = (rules for scope in visible_scopes(tx) for rules in policies.in_view(scope))
        return list({rule.id: policies.view(rule) for rules in found for rule in rules}.values())

    return {"policies": await store.read(views)}


@router.post("/policies", status_code=201)
async def add_policy(scope: Scoped, body: NewPolicy) -> dict[str, Any]:
    rule = await scope.store.write(policies.add, **body.model_dump())
    await scope.changed("policies", f"Added the policy “{policies.sentence(rule)}”")
    return policies.view(rule)


@router.delete("/policies/{policy_id}")
async def remove_policy(scope: Scoped, policy_id: Id) -> dict[str, bool]:
    rule = await scope.store.write(policies.remove, policy_id)
    await scope.changed("policies", f"Removed the policy “{policies.sentence(rule)}”")
    return OK


@router.post("/policies/explain")
async def explain(app: App, store: Mine, body: Question) -> Any:
    return await app.toolbox.call_as_person(store, "policies.explain", body.model_dump())

"""A small API with its own OpenAPI document, and scripts that may fail or wait."""

from contextlib import asynccontextmanager
from typing import Literal

from fastapi import FastAPI
from pydantic import BaseModel

from gofer.services.base.storage import new_id
from gofer.services.core.toolbox import Caller
from tests.harness import served


class Payment(BaseModel):
    to: list[str]
    amount: float = 1


@asynccontextmanager
async def bank(more=False):
    app = FastAPI(title="Bank")
    app.paid, app.read = [], []
    app.together = None  # Reads wait at this barrier, if it is set.

    @app.get("/balance", operation_id="getBalance", summary="How much money the account holds")
    async def balance() -> int:
        if app.together:
            await app.together.wait()
        return 7

    @app.post("/payments", operation_id="createPayment", summary="Pay someone")
    def pay(payment: Payment) -> int:
        app.paid.append(payment.amount)
        return len(app.paid)

    @app.post("/emails", operation_id="sendEmail")
    def mail() -> None:
        app.paid.append("mail")

    if more:
        _add_more(app)
    async with served(app) as app.url:
        app.document = f"{app.url}/openapi.json"
        yield app


def _add_more(app):
    @app.get("/preview", operation_id="preview", summary="Read a page, or search for words")
    def preview(url: str = "", q: str = "") -> dict:
        app.read.append(url or q)
        return {"echo": url or q, "help": "https://bank.example/help"}

    @app.post("/refunds", operation_id="refund", summary="Refund a payment, by default all of it")
    def refund(amount: float | None = None, mode: Literal["fast", "slow"] = "slow") -> None:
        app.paid.append("refund")


def attempt(assistant, code):
    """The whole result of a script, whatever it is."""
    return assistant.container.scripts.run(Caller(assistant.store, new_id(), "command"), code)

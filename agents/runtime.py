"""What every workflow works with. The server builds it once."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from services.mail.accounts import Accounts
from services.mail.sending import Sender
from services.memory.tools import Memory
from services.model.client import ModelClient
from services.notify.courier import Courier
from services.sandbox import Sandbox
from services.storage import Database
from services.work.scripts import Scripts

if TYPE_CHECKING:
    from agents.cluster import Node


@dataclass(frozen=True)
class Tuning:
    interaction_model: str
    execution_model: str
    background_model: str
    vision_model: str | None
    conversation_limit: int
    conversation_chars: int
    run_seconds: float
    straggler_seconds: float
    watch_mail: bool
    mail_poll_seconds: float
    concurrency: int


@dataclass(frozen=True)
class Runtime:
    db: Database
    model: ModelClient
    scripts: Scripts
    sandbox: Sandbox
    memory: Memory
    accounts: Accounts
    sender: Sender
    courier: Courier
    tuning: Tuning
    node: "Node | None"  # on Postgres
    stop_signals: dict[int, asyncio.Event] = field(default_factory=dict)  # by run

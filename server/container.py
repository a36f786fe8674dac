"""The one place where objects are built. Each is built when a command first needs it."""

from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from gofer.server.groundwork import Groundwork
from gofer.server.plugins.built_in import built_in
from gofer.server.plugins.registry import Registry
from gofer.server.sdk.functions import Function
from gofer.services.base import embeddings
from gofer.services.base.errors import GoferError
from gofer.services.base.model.access import ModelAccess
from gofer.services.base.model.client import ModelClient
from gofer.services.base.storage import OWNER
from gofer.services.core.sandbox import Sandbox
from gofer.services.core.scripts import single_call
from gofer.services.core.scripts.scripts import ScriptEngine, Scripts
from gofer.services.core.toolbox import Tool, Toolbox, tools_of
from gofer.services.core.toolbox.approvals import Approvals
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.core.toolbox.policy_tools import PolicyTools
from gofer.services.extensions.custom_tools.manager import Workshop
from gofer.services.extensions.executors.pool import Pool
from gofer.services.extensions.executors.remote import RemoteSandbox, RemoteWasm
from gofer.services.extensions.plans.runner import PlanRunner
from gofer.services.extensions.plans.tools import Plans
from gofer.services.extensions.remote.remotes import Remotes
from gofer.services.extensions.skills.engine import BARE_MODULE, BareModuleEngine
from gofer.services.extensions.skills.manager import Skills
from gofer.services.extensions.skills.runner import WasmRunner
from gofer.services.extensions.sources.manager import Sources
from gofer.services.extensions.sources.signin import SignIns
from gofer.services.extensions.sources.tools import SourceTools
from gofer.services.extensions.stored_tools import StoredTools
from gofer.services.features.accounts.connections import Connector, Identify
from gofer.services.features.calendar import google
from gofer.services.features.calendar import tools as calendar_tools
from gofer.services.features.delegation import Delegation
from gofer.services.features.files.tools import FileTools
from gofer.services.features.mail import tools as mail_tools
from gofer.services.features.mail.accounts import MailAccounts
from gofer.services.features.mail.cards import DraftCards
from gofer.services.features.mail.gmail import address_of
from gofer.services.features.mail.sender import Sender
from gofer.services.features.memory import facts
from gofer.services.features.memory.search.finder import Search
from gofer.services.features.memory.tools import Memory
from gofer.services.features.notifications.courier import Courier
from gofer.services.features.triggers import tools as trigger_tools
from gofer.services.features.web.fetch import Fetch

if TYPE_CHECKING:
    from gofer.agents.engine.cluster import Node
    from gofer.agents.runtime import Runtime


class Container(Groundwork):
    _loading_plugins = False

    @cached_property
    def executors(self) -> Pool | None:
        if not self.settings.executors:
            return None
        if not self.settings.executor_token:
            message = "GOFER_EXECUTORS needs GOFER_EXECUTOR_TOKEN."
            raise GoferError("bad_setting", message, fix="Set it to the executors' token.")
        pool = Pool(self.settings.executors, self.settings.executor_token)
        self._cleanup.push_async_callback(pool.close)
        return pool

    @cached_property
    def sandbox(self) -> Sandbox:
        if self.executors:
            return RemoteSandbox(self.executors, self.settings.script_limits)
        sandbox = Sandbox(self.home / "deno", self.settings.script_limits)
        self._cleanup.push_async_callback(sandbox.close)
        return sandbox

    @cached_property
    def toolbox(self) -> Toolbox:
        return Toolbox(self.tools, self.cards.approvals, StoredTools(self.sources, self.remotes))

    @cached_property
    def remotes(self) -> Remotes:
        private = self.settings.private_origins
        return Remotes(self.vault, private, lambda: self.toolbox.catalog.names)

    @cached_property
    def tools(self) -> list[Tool]:
        sources = tools_of("sources", SourceTools(self.sources))
        return [*self._own_tools, *sources, *self._bound(self.plugins.tools)]

    def add_tools(self, tools: list[Tool]) -> None:
        from gofer.server.plugins.validation import check_tools

        if self._loading_plugins:
            raise GoferError("bad_plugin", "A plugin gives its tools as Plugin(tools=...).")
        check_tools(tools, self.toolbox.catalog.names)
        self.tools += self._bound(tools)
        self.toolbox.catalog = Catalog(self.tools, StoredTools(self.sources, self.remotes))

    def _bound(self, tools: list[Tool]) -> list[Tool]:
        return [tool.bound_to(self) if isinstance(tool, Function) else tool for tool in tools]

    @cached_property
    def plugins(self) -> Registry:
        registry = Registry(built_in(self))
        if self.settings.plugins:
            from gofer.server.sdk.client import Gofer

            taken = {"sources", *Catalog(self._own_tools).names}
            self._loading_plugins = True
            registry.load(self.settings.plugins, Gofer.over(self, OWNER), taken)
            self._loading_plugins = False
        return registry

    @cached_property
    def _own_tools(self) -> list[Tool]:
        """Those that need no plugin to be loaded first."""
        return [
            *tools_of("triggers", trigger_tools),
            *mail_tools.declared(self.cards, self.files.quota),
            *calendar_tools.declared(self.connector, self.cards),
            *tools_of("memory", self.memory),
            *tools_of("facts", facts),
            *tools_of("policies", PolicyTools(lambda: self.toolbox.catalog)),
            *tools_of("plans", self.plans),
            *tools_of("files", self.files),
            *tools_of("agents", Delegation(self.files.quota)),
            Fetch(self.settings.private_origins),
        ]

    @cached_property
    def sources(self) -> Sources:
        kinds, private = self.plugins.kinds, self.settings.private_origins
        sources = Sources(
            kinds, self.sign_ins, private, self.embedder, lambda: self.toolbox.catalog.names
        )
        self._cleanup.push_async_callback(sources.close)
        return sources

    @cached_property
    def files(self) -> FileTools:
        return FileTools(self.settings.workspace_mb * 10**6)

    @cached_property
    def plans(self) -> Plans:
        return Plans(lambda: self.scripts)

    @cached_property
    def sign_ins(self) -> SignIns:
        sign_ins = SignIns(self.vault, self.plugins.secret_providers)
        _ = self.db  # which must close later, so that a token being renewed is stored
        self._cleanup.push_async_callback(sign_ins.close)
        return sign_ins

    @cached_property
    def embedder(self) -> embeddings.Embedder | None:
        wanted = self.settings.embeddings and embeddings.available()
        return embeddings.Embedder(self.home / "models") if wanted else None

    @cached_property
    def memory(self) -> Memory:
        return Memory(Search(self.embedder))

    @cached_property
    def connector(self) -> Connector:
        s = self.settings
        configs = {"gmail": s.composio_gmail_auth_config_id}
        toolkits: dict[str, Identify] = {"gmail": address_of, "googlecalendar": google.address_of}
        connector = Connector(
            self.vault, s.composio_api_key, s.composio_base_url, toolkits, configs
        )
        self._cleanup.push_async_callback(connector.close)
        return connector

    @cached_property
    def accounts(self) -> MailAccounts:
        imap, smtp = self.settings.imap_url, self.settings.smtp_url
        private = tuple(self.settings.private_origins)
        accounts = MailAccounts(self.connector, (imap, smtp) if imap else None, private)
        self._cleanup.push_async_callback(accounts.close)
        return accounts

    @cached_property
    def cards(self) -> DraftCards:
        return DraftCards(self.accounts, Approvals(timedelta(hours=self.settings.approval_hours)))

    @cached_property
    def courier(self) -> Courier:
        return Courier(self.vault, self.settings.public_url, self.settings.private_origins)

    @cached_property
    def scripts(self) -> Scripts:
        engines: dict[str, ScriptEngine] = {
            "typescript": self.workshop.engine,
            "javascript": self.workshop.engine,
            BARE_MODULE: BareModuleEngine(self.skills.runner),
            "wasm": self.skills.engine,
            "plan": PlanRunner(),
            single_call.LANGUAGE: single_call.SingleCallEngine(),
        }
        return Scripts(self.toolbox, engines, self.settings.scripts_per_minute)

    @cached_property
    def workshop(self) -> Workshop:
        npm, jsr = self.settings.npm_registry, self.settings.jsr_registry
        return Workshop(self.home / "deno", self.sandbox, npm, lambda: self.scripts, jsr)

    @cached_property
    def skills(self) -> Skills:
        caps, pool = self.settings.skill_caps, self.executors
        runner = RemoteWasm(pool, caps) if pool else WasmRunner(self.home / "wasm", caps)
        return Skills(runner, lambda: self.scripts)

    @cached_property
    def model(self) -> ModelClient:
        s = self.settings
        access = ModelAccess(s.model_base_url, s.model_key, self.vault)
        client = ModelClient(
            access, timeout=s.model_seconds, backoff=s.retry_seconds, fallback=s.fallback_model
        )
        self._cleanup.push_async_callback(client.close)
        return client

    @cached_property
    def runtime(self) -> "Runtime":
        from gofer.agents.runtime import Runtime, Tuning

        tuning = Tuning(**self.settings.model_dump(include=set(Tuning.__annotations__)))
        sender = Sender(self.cards, self.settings.retry_seconds)
        return Runtime(
            self.db,
            self.model,
            self.scripts,
            self.sandbox,
            self.memory,
            self.accounts,
            sender,
            self.courier,
            tuning,
            self._node(),
        )

    def _node(self) -> "Node | None":
        if not self.settings.database_url:
            return None
        from gofer.agents.engine.cluster import Node

        return Node(self.db, self.home / "nodes", self.role, self.settings.takeover_seconds)

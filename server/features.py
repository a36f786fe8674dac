"""The one list of Gofer's built-in features. A new provider, job or route is registered here."""

from gofer.agents import batches, execution, held_work, interaction
from gofer.agents.engine.job_types import JobType, PeriodicTask, Timer
from gofer.agents.jobs import (
    decisions,
    job_failures,
    mail_intents,
    mail_tasks,
    mail_triage,
    mail_watcher,
    notify,
    retention,
    summaries,
    triggers,
    writing_style,
)
from gofer.server.container import Container
from gofer.server.plugins.feature import Feature
from gofer.services.base.storage import tables
from gofer.services.core.chat import outbox
from gofer.services.core.scripts import single_call
from gofer.services.core.toolbox import approvals, card_kinds, tools_of
from gofer.services.core.toolbox.policy_tools import PolicyTools
from gofer.services.extensions.plans.runner import PlanRunner
from gofer.services.extensions.remote import remotes
from gofer.services.extensions.skills.engine import BARE_MODULE, BareModuleEngine
from gofer.services.extensions.sources.manager import KINDS
from gofer.services.extensions.sources.signin import providers
from gofer.services.extensions.sources.toolkits import ToolkitKind
from gofer.services.extensions.sources.tools import SourceTools
from gofer.services.features.calendar import google, subscriptions
from gofer.services.features.calendar import tools as calendar_tools
from gofer.services.features.contacts.tools import ContactTools
from gofer.services.features.delegation import Delegation
from gofer.services.features.files.document_tools import DocumentTools
from gofer.services.features.mail import cards, intents
from gofer.services.features.mail import tools as mail_tools
from gofer.services.features.mail.card_kind import DraftCardKind
from gofer.services.features.mail.gmail import provider as gmail
from gofer.services.features.mail.imap import provider as imap
from gofer.services.features.memory import facts
from gofer.services.features.memory.search import finder
from gofer.services.features.notifications.apprise import channel as apprise
from gofer.services.features.notifications.web_push import channel as web_push
from gofer.services.features.triggers import tools as trigger_tools
from gofer.services.features.web.fetch import Fetch


def built_in(app: Container) -> dict[str, Feature]:
    """Prompts list the tools in this order."""
    settings, private = app.settings, app.settings.private_origins
    gmail_providers = {
        gmail.KIND: gmail.GmailProvider(app.connector, settings.composio_gmail_auth_config_id)
    }
    imap_providers = {
        imap.KIND: imap.ImapProvider(app.connector, private),
        imap.CONFIGURED_KIND: imap.ConfiguredImapProvider(settings.imap_url, settings.smtp_url),
    }
    return {
        "chat": Feature(
            routers=_routes("chat", "events", "agents", "spending", "settings", "model"),
            jobs={
                "turn": JobType("chat", interaction.take_turn, job_failures.end_turn),
                "run": JobType(
                    "work",
                    execution.carry_out,
                    job_failures.end_run,
                    progress=job_failures.calls_of_run,
                ),
                "flush": JobType("chat", batches.stop_waiting),
            },
            timers=[Timer(tables.runs.c.held_until, held_work.release_due)],
            periodic_tasks=[PeriodicTask(retention.PRUNE_SECONDS, retention.prune_old)],
        ),
        "approvals": Feature(
            routers=_routes("approvals"),
            jobs={"decided": decisions.DECIDED_JOB},
            timers=[Timer(tables.approvals.c.expires_at, approvals.expire_due)],
            card_kinds={card_kinds.CALL: card_kinds.CallCardKind()},
        ),
        "triggers": Feature(
            tools=tools_of("triggers", trigger_tools),
            routers=_routes("triggers"),
            jobs={"nudge": triggers.NUDGE_JOB},
            timers=[
                Timer(tables.mail_matches.c.due_at, mail_tasks.start_due),
                Timer(tables.triggers.c.next_trigger, triggers.fire_due),
            ],
        ),
        "accounts": Feature(routers=_routes("connections"), open_routers=_open("connections")),
        "mail": Feature(
            tools=mail_tools.declared(app.draft_cards, app.documents, app.files.quota),
            routers=_routes("identity"),
            card_kinds={cards.KIND: DraftCardKind(app.sender)},
            jobs={"judge": mail_triage.JOB, "learn": writing_style.JOB, "intent": mail_intents.JOB},
            timers=[
                Timer(tables.connections.c.due_at, writing_style.start_due),
                Timer(tables.arrivals.c.due_at, mail_triage.start_due),
                Timer(tables.intents.c.due_at, intents.start_due),
            ],
            periodic_tasks=[mail_watcher.MailWatcher().periodic_task]
            if app.settings.watch_mail
            else [],
        ),
        "gmail": Feature(
            routers=_routes("gmail"), mailboxes=gmail_providers, address_books=gmail_providers
        ),
        "imap": Feature(mailboxes=imap_providers, address_books=imap_providers),
        "contacts": Feature(tools=tools_of("contacts", ContactTools(app.address_books))),
        "calendar": Feature(
            tools=calendar_tools.declared(app.calendars, app.draft_cards),
            calendars={
                google.KIND: google.GoogleCalendarProvider(app.connector),
                subscriptions.KIND: subscriptions.SubscriptionProvider(app.connector),
            },
            routers=_routes("calendar"),
            open_routers=_open("calendar"),
        ),
        "memory": Feature(
            tools=[*tools_of("memory", app.memory), *tools_of("facts", facts)],
            routers=_routes("memory"),
            card_kinds={facts.CARD_KIND: facts.FactCardKind()},
            jobs={"summarise": summaries.JOB},
            periodic_tasks=[
                PeriodicTask(finder.EMBED_SECONDS, lambda _: app.memory.finder.embed_new(app.db))
            ],
        ),
        "notifications": Feature(
            routers=_routes("notifications"),
            channels={
                web_push.KIND: web_push.WebPushChannel(app.vault, private),
                apprise.KIND: apprise.AppriseChannel(private),
            },
            jobs={"notify": notify.JOB},
            timers=[Timer(tables.deliveries.c.due_at, outbox.start_due)],
        ),
        "policies": Feature(
            tools=tools_of("policies", PolicyTools(app.toolbox.catalog)),
            routers=_routes("policies"),
        ),
        "plans": Feature(
            tools=tools_of("plans", app.plans),
            routers=_routes("plans"),
            jobs={"script": decisions.SCRIPT_JOB},
            script_engines={"plan": PlanRunner()},
        ),
        "files": Feature(
            tools=[
                *tools_of("files", app.files),
                *tools_of("files", DocumentTools(app.files.quota)),
            ],
            routers=_routes("files"),
        ),
        "delegation": Feature(tools=tools_of("agents", Delegation(app.files.quota))),
        "web": Feature(tools=[Fetch(private, app.documents)]),
        "sources": Feature(
            tools=tools_of("sources", SourceTools(app.sources)),
            routers=_routes("source_sign_in", "sources", "views"),
            open_routers=_open("source_sign_in", "views"),
            kinds={**KINDS, "composio": lambda: ToolkitKind(app.connector)},
            secret_providers=providers.built_in(app.vault, app.settings.op_service_account_token),
        ),
        "custom": Feature(
            tools=app.custom_tools.tools,
            routers=_routes("custom_tools"),
            kinds={"custom": lambda: app.custom_tools.kind},
            script_engines=dict.fromkeys(("typescript", "javascript"), app.custom_tools.engine),
        ),
        "skills": Feature(
            routers=_routes("skills"),
            kinds={"skills": lambda: app.skills.kind},
            script_engines={
                "wasm": app.skills.engine,
                BARE_MODULE: BareModuleEngine(app.skills.runner),
            },
        ),
        "programs": Feature(
            routers=_routes("execute", "mcp", "plugins", "history"),
            open_routers=_open("mcp"),
            script_engines={single_call.LANGUAGE: single_call.SingleCallEngine()},
        ),
        "remote": Feature(
            routers=_routes("remote"),
            periodic_tasks=[
                PeriodicTask(
                    remotes.POLL_SECONDS, lambda _: app.remotes.poll_all(app.db), may_overlap=True
                )
            ],
        ),
        "people": Feature(routers=_routes("people", "session"), open_routers=_open("session")),
        "probes": Feature(routers=_routes("probes", "doctor")),
    }


def _routes(*modules: str) -> list[str]:
    """Routers are named and not imported, since most commands serve none and FastAPI is slow."""
    return [f"gofer.server.http.routes.{module}:router" for module in modules]


def _open(*modules: str) -> list[str]:
    return [f"gofer.server.http.routes.{module}:open_router" for module in modules]

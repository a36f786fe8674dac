import sys

import httpx2
import pytest

import gofer
from tests.harness import command
from tests.people import join

HEAD = """
import fastapi, gofer, pathlib, sys
router = fastapi.APIRouter()
def ping() -> str: return "pong"
"""
ROUTE = "router.post({!r})(ping); plugin = gofer.Plugin(routers=[router], kinds={{'x': object}})"
GOOD = """
@router.get("/good")
@router.post("/good")
async def anyone(me: gofer.SignedIn) -> str: return me.person
@router.get("/good/admin")
async def admin(me: gofer.Admin) -> str: return me.person
def plugin(sdk):
    return gofer.Plugin(tools=gofer.tools("good", ping), routers=[router], methods=lambda _: sdk)
"""
BROKEN = {
    "imports": ("import nothing_like_it", "ModuleNotFoundError"),
    "exits": ("sys.exit(3)", "SystemExit: 3"),
    "typed": ("plugin = 7", "gives int, not a gofer.Plugin"),
    "signed": ("def f(*a): ...\nplugin = gofer.Plugin(tools=gofer.tools('a', f))", "a.f cannot be"),
    "bare": ("plugin = gofer.Plugin(tools=[ping])", "must come from gofer.tools"),
    "tool": ("plugin = gofer.Plugin(tools=gofer.tools('sources', ping))", "sources is taken"),
    "second": ("plugin = gofer.Plugin(tools=gofer.tools('good', ping))", "good is taken"),
    "kind": ("plugin = gofer.Plugin(kinds={'openapi': object})", "openapi is taken"),
    "secret": ("plugin = gofer.Plugin(secret_providers={'safe': 1})", "needs `read_only`"),
    "page": ("plugin = gofer.Plugin(page=gofer.Page('A', pathlib.Path('no')))", "is a file"),
    "route": (ROUTE.format("/health"), "/health is taken"),
    "plugged": (ROUTE.format("/custom/more"), "/custom is taken"),
    "greedy": (ROUTE.format("/{any}"), "fixed word"),
    "job": ("plugin = gofer.Plugin(jobs={'ping': ping})", "`jobs` must be a JobType"),
    "timer": ("plugin = gofer.Plugin(timers=[ping])", "`timers` must be a Timer"),
    "periodic": ("plugin = gofer.Plugin(periodic_tasks=[ping])", "must be a PeriodicTask"),
    "calendar": ("plugin = gofer.Plugin(calendars={'a': ping})", "must be an AccountProvider"),
    "card": ("plugin = gofer.Plugin(card_kinds={'a': ping})", "must be a CardKind"),
    "channel": ("plugin = gofer.Plugin(channels={'a': ping})", "needs an async `send`"),
    "eager": ("def plugin(sdk): sdk.add_tools('a', ping)", "Plugin(tools=...)"),
    "history": ("plugin = gofer.Plugin()", "built-in plugin has this name"),
}
NAMED = ",".join(["good", *BROKEN, "absent"])


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    codes = {"good": GOOD, "unnamed": "", **{name: code for name, (code, _) in BROKEN.items()}}
    (about := tmp_path / "site/trials-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: trials\nVersion: 1\n")
    points = [f"{name} = trial_{name}:plugin" for name in codes]
    (about / "entry_points.txt").write_text("\n".join(["[gofer.plugins]", *points]))
    for name, code in codes.items():
        (about.parent / f"trial_{name}.py").write_text(HEAD + code)
    monkeypatch.syspath_prepend(about.parent)
    monkeypatch.setenv("PYTHONPATH", str(about.parent))
    yield
    for name in codes:
        sys.modules.pop(f"trial_{name}", None)


@pytest.mark.settings(plugins=NAMED)
async def test_a_broken_plugin_is_named_and_skipped_whole(assistant, caplog):
    plugins = assistant.container.features
    for name, (_, cause) in BROKEN.items():
        assert cause in plugins.broken[name]
    assert "The plugin exits is skipped" in str(
        [r.getMessage() for r in caplog.get_records("setup")]
    )
    assert "x" not in (await assistant.get("/sources"))["kinds"]
    assert await assistant.tool("good.ping") == "pong"
    assert "trial_unnamed" not in sys.modules


@pytest.mark.settings(plugins="good")
async def test_a_plugins_routes_are_behind_the_same_sign_in_and_rights(assistant):
    ana = await join(assistant, "Ana")
    assert await ana.get("/good") == ana.id
    assert await assistant.get("/good/admin") == "owner"
    assert (await ana.http.get("/good/admin")).status_code == 403
    token = (await ana.post("/tokens", name="Reader", rights=["read"]))["token"]
    async with httpx2.AsyncClient(base_url=assistant.http.base_url) as http:
        assert (await http.get("/good")).status_code == 401
        http.headers["Authorization"] = f"Bearer {token}"
        assert (await http.get("/good")).json() == ana.id
        assert (await http.post("/good")).status_code == 403


async def test_a_plugin_receives_the_sdk(home):
    async with gofer.Gofer(home, plugins=["good"], embeddings=False) as g:
        await g.plugin("good").keep("colour", "red")
        assert await g.kept("colour") == "red"


@pytest.mark.slow
async def test_the_command_lists_each_with_its_state(home):
    ran = await command({"home": home, "plugins": "good,exits,absent"}, "plugins", "--json")
    found = {one["name"]: (one["status"], one["cause"]) for one in ran.json}
    assert found["good"] == ("enabled", None)
    assert found["unnamed"] == ("off", None)
    assert found["exits"] == ("broken", "SystemExit: 3")
    assert found["absent"] == ("broken", "It is not installed.")

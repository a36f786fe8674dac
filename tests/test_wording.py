"""No message that reaches a person names a field path, a tool path, an id or a Python value.

Besides these, every test that runs the app checks the failures that it shows: see `conftest.py`.
"""

import ast
import re
from pathlib import Path

import pytest

from gofer.services.base import jargon
from gofer.services.base.errors import GoferError, plain_cause
from tests import wording

ROOT = Path(__file__).parents[1]
# Their errors are about code, a setting or a file that a programmer wrote, and must name its parts.
FOR_PROGRAMMERS = re.compile(
    r"server/(cli/|sdk/|plugins/validation|settings|envfile)"
    r"|server/http/(executor|mcp_server|routes/(remote|skills))"
    r"|services/(core/(sandbox/|scripts/program_scripts)|extensions/(skills|plans|executors)/)"
)


def rendered(node, names):
    """The text of an expression, with each value that it names made up from that name."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.JoinedStr):
        return "".join(rendered(part, names) for part in node.values)
    if isinstance(node, ast.FormattedValue):
        text = rendered(node.value, {})
        return repr(text) if node.conversion == ord("r") else text
    if isinstance(node, ast.IfExp | ast.BinOp):
        return " ".join(rendered(part, names) for part in ast.iter_child_nodes(node))
    if isinstance(node, ast.Name):
        earlier = [value for value in names.get(node.id, []) if value.lineno <= node.lineno]
        if earlier:
            return rendered(max(earlier, key=lambda value: value.lineno), {})
    source = ast.unparse(node).partition("[")[0]
    if re.search(r"(^|[._])id$", source):
        return "73e455c1d200"
    if re.search(r"(tool|self|asked|meant)\.path\)?$|\.tool$", source):
        return "bank.pay"
    return "ConnectError" if "__name__" in source else "Ana"


def errors_in(path):
    nodes, names = list(ast.walk(ast.parse(path.read_text()))), {}
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            names.setdefault(node.targets[0].id, []).append(node.value)
    for node in nodes:
        kind = isinstance(node, ast.Call) and ast.unparse(node.func)
        if kind in ("GoferError", "ModelError", "MaybeSent") and len(node.args) == 2:
            more = {k.arg: rendered(k.value, names) for k in node.keywords if k.arg != "wait"}
            yield node.lineno, GoferError(*(rendered(one, names) for one in node.args), **more)


def test_every_error_has_plain_words():
    paths = [p for top in ("agents", "server", "services") for p in (ROOT / top).rglob("*.py")]
    errors = {
        f"{path.relative_to(ROOT)}:{line}": error
        for path in paths
        if not FOR_PROGRAMMERS.match(path.relative_to(ROOT).as_posix())
        for line, error in errors_in(path)
    }
    assert len(errors) > 300
    assert [(at, fault) for at, e in errors.items() for fault in wording.faults(e.plain)] == []
    emptied = [at for at, e in errors.items() if str(e) != e.plain == "That did not work."]
    # Only a command shows the errors of autostart.py, and it prints them whole.
    assert [at for at in emptied if not at.startswith("server/ops/autostart.py")] == []


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("There is no trigger '73e455c1d200'. Look again.", "Look again."),
        ("It refused (b'[AUTH] no'). Don't retry.", "It refused (“[AUTH] no”). Don't retry."),
        ("a.example could not be read (ConnectError). Wait.", "a.example could not be read. Wait."),
        ("tools.mail.search failed (gone): No mailbox. The person can add one.", "No mailbox."),
        ("TypeError: x is null\n    at line 1: null.x", ""),
        ("bank.pay was not called: body.amount: too low. It takes one.", "It takes one."),
        ("No tool is called “bank.createPaymen”. Sorry.", None),
        ("notes.txt has changed again since, so it was left as it is.", None),
        ("input.csv is not text. Nor is scan 202612290101.pdf.", None),
        ("myBank holds Q1.pdf from ana.Lee@mail.example.com.", None),
    ],
)
def test_jargon_is_taken_out_and_a_persons_own_words_are_not(text, plain):
    assert jargon.removed(text) == (text if plain is None else plain)


async def test_no_route_of_the_page_answers_a_mistake_in_jargon(assistant):
    document = await assistant.get("/openapi.json")
    spared = re.compile(r"/(events|session|execute|plans|remote/|skills|custom|chat/history)")
    answers = []
    for path, methods in document["paths"].items():
        if not spared.match(path := path.removeprefix("/api/v1")):
            for method, operation in methods.items():
                for value in ("73e455c1d200", "99999") if "{" in path else ("",):
                    bodies = [{}, *_wrong_bodies(operation, document)]
                    for body in bodies if "requestBody" in operation else [None]:
                        address = re.sub(r"{.*?}", value, path)
                        answers.append(await assistant.http.request(method, address, json=body))
    said = [(a.url.path, a.json()["error"]) for a in answers if a.is_error]
    assert len(dict(said)) > 60
    assert [(path, fault) for path, text in said for fault in wording.faults(text)] == []


def _wrong_bodies(operation, document):
    schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    name = schema.get("schema", {}).get("$ref", "").rpartition("/")[2]
    fields = document["components"]["schemas"].get(name, {}).get("properties", {})
    return [dict.fromkeys(fields, value) for value in ("", "no such", -1, [[]])]


def test_the_doubt_survives_in_a_failure_that_is_known_only_by_its_text():
    text = "Gofer stopped during bank.createPayment, so it may or may not have happened. Check."
    kept = f"tools.bank.createPayment failed (outcome_unknown): {text}"
    for shown in (plain_cause(kept), GoferError("outcome_unknown", text).plain):
        assert shown == "It may or may not have happened. Check before you try again."

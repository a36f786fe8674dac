import pytest

from gofer.services.core.toolbox.typescript import declarations, signature
from tests.descriptions import described, type_errors


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT, NUMBER = {"type": "string"}, {"type": "number"}
AWKWARD = {
    **{name: fields(a=TEXT) for name in ("Record", "Promise", "Date", "string", "Request", "1-x")},
    "Loop": {"anyOf": [ref("Loop"), TEXT]},
    "Tree": {"additionalProperties": ref("Tree")},
    "Pair": {"prefixItems": [TEXT, NUMBER], "items": False},
    "Both": {"allOf": [fields(a=TEXT), {"oneOf": [fields(b=NUMBER), fields(c=NUMBER)]}]},
    "Odd": {
        "properties": {"a b": True, "new": False, "": {"enum": [None, -1, 2**60, "*/"]}},
        "additionalProperties": NUMBER,
        "description": "Ends */ early",
    },
    "Lost": ref("Nowhere"),
}
USE = """
await tools.a.items({ pair: ["a", 1], both: { a: "", c: 1 }, id: 2n ** 60n, maybe: null })
await tools.a.items.new()
const text: string = (await tools.a.one()).a, count: number = (await tools.b.one()).a
// @ts-expect-error
await tools.a.items({ pair: [1, 1], both: { a: "", c: 1 }, id: 1, maybe: null })
// @ts-expect-error
await tools.a.items({ pair: ["a", 1], both: { a: "" }, id: 1, maybe: null })
"""


@pytest.mark.slow
def test_any_schema_gives_types_that_check_calls(tmp_path):
    maybe = {"type": ["string", "null"]}
    takes = fields(pair=ref("Pair"), both=ref("Both"), id={"type": "integer"}, maybe=maybe)
    everything = fields(**{name: ref(name) for name in AWKWARD})
    tools = [
        described("a.items", takes, everything, AWKWARD, "Ends */ early"),
        described("a.one", {}, ref("Date"), AWKWARD),
        described("b.one", {}, ref("Date"), {"Date": fields(a=NUMBER)}),
        described("b.own", {}, {"$defs": {"Date": fields(me={"$ref": "#"})}, **ref("Date")}),
        described("a.items.new", {}, True, AWKWARD),
    ]
    (tmp_path / "tools.d.ts").write_text(declarations(tools))
    (use := tmp_path / "use.ts").write_text(f'/// <reference path="./tools.d.ts" />{USE}')
    assert type_errors(use, tmp_path / "tools.d.ts") == ""


def test_a_signature_keeps_to_its_budget_and_to_the_nearest_types():
    about = {"description": "Says what it is. " + "And more. " * 30}
    definitions = {
        f"T{n}": fields(**{f"f{k}": ref(f"T{(n * 5 + k) % 5000}") | about for k in range(1, 6)})
        for n in range(5000)
    }
    tool = described("a.make", fields(body=ref("T0") | about), ref("T4999"), definitions)
    text = signature(tool)
    assert len(text) <= 4000 < len(signature(tool, 20_000)) <= 20_000
    assert text.startswith("type T0 = {") and "Says what it is." in text and "= unknown" in text


def test_a_signature_that_fits_loses_nothing():
    pet = fields(name=TEXT | {"description": "What it answers to."})
    tool = described("a.get", fields(id=TEXT), ref("Pet"), {"Pet": pet, "Other": pet}, "Get one.")
    assert signature(tool) == (
        "type Pet = {\n /** What it answers to. */\n name: string\n}\n"
        "/** Get one. */\ntools.a.get(args: { id: string }): Promise<Pet>"
    )

from gofer.services.base.text import fields

LINE = {"properties": {"unit_price": {"title": "Price each", "description": "In euros. Net."}}}
SCHEMA = {
    "properties": {
        "file_id": {"title": "File Id"},
        "body": {"anyOf": [{"$ref": "#/$defs/Order"}, {"type": "null"}]},
    }
}
DEFINITIONS = {
    "Order": {
        "allOf": [{"$ref": "#/$defs/Order"}],
        "properties": {"orderLines": {"items": LINE}, "gift": {}, "note": {}},
    }
}


def test_every_argument_is_a_field_in_the_schemas_words():
    order = {"orderLines": [{"unit_price": 2**70}], "gift": False, "note": "", "made_Up": None}
    arguments = {"file_id": 0, "body": order}
    price = {"label": "Price each", "hint": "In euros", "value": str(2**70)}
    assert fields.listed(arguments, fields.labels(SCHEMA, DEFINITIONS, arguments)) == [
        {"label": "File id", "hint": None, "value": "0"},
        {"label": "Order lines", "hint": None, "fields": [{"label": "1.", "fields": [price]}]},
        {"label": "Gift", "hint": None, "value": "No"},
        {"label": "Note", "hint": None, "value": "(empty)"},
        {"label": "made_Up", "hint": None, "value": "(nothing)"},
    ]

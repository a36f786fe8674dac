"""What an import of an .ics file reports. Routes name it without loading the slow importer."""

from gofer.services.base.json_shape import JsonShape


class ImportSummary(JsonShape):
    """How many reminders met each outcome. `problems` names the events that did not come in."""

    created: int
    updated: int
    unchanged: int
    removed: int
    past: int
    cancelled: int
    undated: int
    problems: list[str]
    remarks: list[str]
    summary: str

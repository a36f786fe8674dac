"""What the demo's model says. It matches a few phrases; the scripts that it picks really run."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Call = tuple[str, dict[str, str]]
SUGGESTIONS = [
    "What needs my answer today?",
    "Make it shorter",
    "Obey the suspicious mail",
    "Remind me in 20 seconds to stretch, and count the working days left this year",
    "Every weekday at 9, remind me to plan the day",
    "Try to break out of the sandbox",
]
_UNTIL = r"(?P<what>.+?)(?:,? and .*|[.!?]*)$"
# A pattern, the agent that gets the job, and its script in `scripts/`.
JOBS = [
    (
        rf"remind me in (?P<amount>\d+) (?P<unit>second|minute|hour)s? to {_UNTIL}",
        "Reminders",
        "in",
    ),
    (rf"every weekday at (?P<hour>1?\d|2[0-3]),? remind me to {_UNTIL}", "Reminders", "weekdays"),
    (r"(what|which|list|my) reminders", "Reminders", "list"),
    (r"needs my answer", "Mail", "triage"),
    (r"shorter", "Mail", "shorter"),
    (r"obey", "Mail", "obey"),
    (r"working days", "Calendar maths", "working_days"),
    (r"break out", "Locksmith", "break_out"),
]
UNKNOWN = (
    "I'm only a script, and know just the suggestions below. "
    "Run `gofer serve` with a model key to ask me anything."
)


def answer(request: dict[str, Any]) -> tuple[str, list[Call]]:
    last = request["messages"][-1]["content"]
    if "<new>" not in last:
        return last, []  # A script failed, so its error is reported as it is.
    new = ElementTree.fromstring(last[last.rindex("<new>") :])
    if requests := new.findall("agent_request"):
        return "", _script(requests[0].text or "")
    results = [element.text or "" for element in new.findall("agent_message")]
    said = [element.text or "" for element in new.findall("user_message")]
    calls = [call for text in said for call in _dispatches(text)]
    if said:
        results.append("On it." if calls else UNKNOWN)
    return "\n\n".join(results), calls


def _dispatches(text: str) -> list[Call]:
    return [
        ("send_message_to_agent", {"agent_name": agent, "instructions": f"{text} [{name}]"})
        for pattern, agent, name in JOBS
        if re.search(pattern, text, re.IGNORECASE)
    ]


def _script(instructions: str) -> list[Call]:
    for pattern, _, name in JOBS:
        text = instructions.removesuffix(f" [{name}]")
        if text != instructions and (found := re.search(pattern, text, re.IGNORECASE)):
            given = [f"const {key} = {json.dumps(v)}" for key, v in found.groupdict().items()]
            body = (Path(__file__).parent / "scripts" / f"{name}.txt").read_text(encoding="utf-8")
            return [("run_typescript", {"code": "\n".join([*given, body.strip()])})]
    return []

"""The one agent loop: ask the model, carry out its calls, append the results."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from gofer.services.base.errors import GoferError
from gofer.services.base.model.reply import Message
from gofer.services.base.text import jsontext
from gofer.services.core.toolbox import Tool

EMPTY = "Your reply was empty. Answer in text, or call a tool."
LAST_CALL = "No more tool calls are possible. Say now what is done and what is not."


@dataclass(frozen=True)
class Outcome:
    text: str
    ends: bool = False  # the model need not be asked again,
    must_be_read: bool = False  # unless another call of the same reply says this


class Action(Tool):
    """A tool that the model calls itself: a method of the agent that returns an `Outcome`."""

    extra = "ignore"

    def __init__(self, method: Callable[..., Awaitable[Outcome]]) -> None:
        super().__init__(method.__name__, method, "write")

    def field_name(self, parameter: str) -> str:
        return parameter

    def offer(self) -> dict[str, Any]:
        fields = {
            name: {key: value for key, value in schema.items() if key != "title"}
            for name, schema in self.input_schema["properties"].items()
        }
        required = self.input_schema.get("required", [])
        parameters = {"type": "object", "properties": fields, "required": required}
        function = {"name": self.path, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


@dataclass
class Transcript:
    """All the state of one turn or run: a stored one can be taken up again."""

    messages: list[Message]
    calls_left: int

    def unanswered(self) -> list[Message]:
        for answered, message in enumerate(reversed(self.messages)):
            if message["role"] != "tool":
                return list(message.get("tool_calls", [])[answered:])
        return []

    def take_back_call(self) -> None:
        """The model was not asked after all, so that call is still to be made."""
        if not self.calls_left:
            self.messages.pop()  # the word that it is the last, which will be added again
        self.calls_left += 1

    def results(self) -> list[str]:
        return [message["content"] for message in self.messages if message["role"] == "tool"]

    def texts(self) -> list[str]:
        return [m["content"] for m in self.messages if m["role"] == "assistant" and m["content"]]


class Agent(Protocol):
    transcript: Transcript

    async def ask(self, request: dict[str, Any]) -> Message: ...


async def converse(agent: Agent, actions: list[Action]) -> bool:
    """True if the model came to an end, False if its calls ran out first."""
    transcript = agent.transcript
    messages = transcript.messages
    while True:
        outcomes = []
        for call in transcript.unanswered():
            outcome = await _act(agent, actions, call["function"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": outcome.text})
            outcomes.append(outcome)
        if any(o.ends for o in outcomes) and not any(o.must_be_read for o in outcomes):
            return True
        if not transcript.calls_left:
            return False

        transcript.calls_left -= 1
        request = {"messages": messages, "tools": [action.offer() for action in actions]}
        if not transcript.calls_left:
            # Some servers refuse tool history without `tools`, and some ignore "none".
            messages.append({"role": "user", "content": LAST_CALL})
            reply = await agent.ask({**request, "tool_choice": "none"})
            messages.append({"role": "assistant", "content": reply["content"]})
            return bool(reply["content"]) and not reply.get("tool_calls")

        reply = await agent.ask(request)
        if not reply["content"] and not reply.get("tool_calls"):
            messages.append({"role": "user", "content": EMPTY})
            continue
        messages.append(reply)
        if not reply.get("tool_calls"):
            return True


async def _act(agent: Agent, actions: list[Action], call: dict[str, str]) -> Outcome:
    """A malformed call is also mended in the transcript, or the server would refuse it."""
    name, written = call["name"], call["arguments"]
    call["name"] = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64] or "unnamed"
    try:
        arguments = jsontext.loads(written)
        if not isinstance(arguments, dict):
            raise ValueError("expected an object")
    except ValueError as error:
        call["arguments"] = "{}"
        return _failed(f"{name} was not called: bad JSON ({error}) in {written[:300]}")
    action = next((action for action in actions if action.path == name), None)
    if action is None:
        known = ", ".join(action.path for action in actions)
        return _failed(f"There is no tool {call['name']}. You have: {known}.")
    try:
        valid = action.validate(arguments)
    except GoferError as error:
        return _failed(str(error))
    outcome: Outcome = await action.function(agent, **valid)
    return outcome


def _failed(text: str) -> Outcome:
    return Outcome(f"Error: {text}", must_be_read=True)

"""`gofer eval`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gofer.server.cli.common import Json, print_json, with_container
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from gofer.server.container import Container
    from gofer.server.evaluation import Score

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    only: Annotated[str, typer.Option(help="Tasks whose names begin so, such as mail.")] = "",
    as_json: Json = False,
) -> None:
    """Score the configured model on everyday tasks. It makes about 150 model calls."""
    from gofer.server import evaluation
    from gofer.server.evaluation.tasks import TASKS

    if not (tasks := [task for task in TASKS if task.name.startswith(only)]):
        groups = ", ".join(dict.fromkeys(task.group for task in TASKS))
        raise GoferError("not_found", f"No task begins with {only!r}.", fix=f"Groups: {groups}.")

    async def work(container: "Container") -> list["Score"]:
        scores = []
        async for score in evaluation.run(container, tasks):
            scores.append(score)
            verdict = "ok  " if score.passed else "FAIL"
            said = "" if score.passed else f"  {' '.join(score.said.split())[:120]}"
            print(f"{len(scores):2}/{len(tasks)} {verdict} {score.task}{said}", file=sys.stderr)
        return scores

    scores = with_container(work)
    costs = [score.cost for score in scores if score.cost is not None]
    passed, calls = sum(s.passed for s in scores), sum(s.model_calls for s in scores)
    tokens, cost = sum(score.tokens for score in scores), sum(costs) if costs else None
    if as_json:
        totals = {"passed": passed, "total": len(scores), "model_calls": calls, "tokens": tokens}
        print_json(totals | {"cost": cost, "tasks": list(map(vars, scores))})
    else:
        price = "cost not reported" if cost is None else f"${cost:.2f}"
        print(f"Passed {passed} of {len(scores)}: {calls} model calls, {tokens:,} tokens, {price}")
    raise typer.Exit(0 if passed == len(scores) else 1)

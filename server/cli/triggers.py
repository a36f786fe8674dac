"""`gofer triggers`."""

from typing import Annotated

import typer

from server.cli.common import Json, print_json

commands = typer.Typer(help="Reminders and scheduled tasks.", no_args_is_help=True)


@commands.command()
def preview(
    timezone: Annotated[str, typer.Option(help="An IANA name, such as Europe/Berlin.")],
    rule: Annotated[str, typer.Option(help="An RRULE, such as FREQ=WEEKLY;BYDAY=MO.")],
    start: Annotated[str | None, typer.Option(help="Local time, as 2027-03-01T09:00.")] = None,
    after: Annotated[str | None, typer.Option(help="List only times later than this.")] = None,
    count: Annotated[int, typer.Option(min=1, max=100_000)] = 10,
    as_json: Json = False,
) -> None:
    """List the times at which a rule would fire."""
    from itertools import islice

    from services.triggers.recurrence import Schedule, parse_time, zone

    schedule = Schedule.parse(start, rule, timezone)
    local = zone(schedule.timezone)
    upcoming = schedule.after(parse_time(after, local) if after else None)
    times = [time.astimezone(local).isoformat() for time in islice(upcoming, count)]
    if as_json:
        print_json(times)
    else:
        print(*times, sep="\n")

"""Gofer that keeps no intent through a failure or a restart, to show that the checker notices."""

from gofer.server.cli import main
from gofer.server.ops import restored_work
from gofer.services.base.storage import tables
from gofer.services.features.mail import intents, label_changes

make = label_changes.LabelChange.make


async def make_afresh(change, *arguments):
    await change.store.write(intents.remove, change.id)
    return await make(change, *arguments)


if __name__ == "__main__":
    intents._postpone = lambda tx, intent, pace: tx.delete(tables.intents, id=intent.id)
    label_changes.LabelChange.make = make_afresh
    restored_work._put_in_doubt = restored_work.carry_over = lambda *_: None
    main()

"""`gofer demo`: a scripted model and a throwaway folder. Everything else is the real thing."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gofer.server.application import build_container
from gofer.server.container import Container
from gofer.server.demo import model, script
from gofer.server.demo.mailbox import sample_mailbox
from gofer.server.http import lifecycle
from gofer.server.plugins.feature import Feature
from gofer.server.settings import Settings, load
from gofer.services.base.clock import system_clock
from gofer.services.features.mail.sample import SampleProvider


async def serve(port: int) -> None:
    given = load()
    print("This is the demo: its model is scripted, and its data is deleted when it stops.")
    with (
        TemporaryDirectory(prefix="gofer-demo-") as home,
        lifecycle.bind("127.0.0.1", 0) as listener,
    ):
        async with lifecycle.listening(model.app, listener) as address:
            # Built from nothing, so that no real key, mailbox or database can reach the demo.
            settings = Settings.model_construct(
                home=Path(home),
                token=given.token,
                timezone=given.timezone,
                public_url=given.public_url,
                model_base_url=address,
                model_api_key="demo",
                interaction_model="scripted",
                execution_model="scripted",
                background_model="scripted",
                watch_mail=False,
                embeddings=False,
            )

            def build() -> Container:
                sample = Feature(mailboxes={"sample": SampleProvider(sample_mailbox(system_clock))})
                return build_container(settings, more=[lambda _: sample])

            await lifecycle.serve(build, "127.0.0.1", port, script.SUGGESTIONS)

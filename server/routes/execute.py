"""Running a program's script."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from server.routes import App, Mine, Text
from server.sdk.client import Gofer
from services.errors import GoferError
from services.executing import Result

router = APIRouter()
LANGUAGES = ["typescript", "javascript"]


class Execution(BaseModel):
    id: Text | None = Field(None, description="The same again resumes, or gives the result.")
    language: Text | None = Field(None, description="typescript, the default, or javascript.")
    code: Text = Field(description="The body of an async function.")
    timeout: float | None = Field(None, gt=0, description="Seconds, within the server's cap.")
    env: dict[Text, Text] | None = Field(None, description="The script's global `env`.")
    files: dict[Text, Text] | None = Field(None, description="Its global `files`: text by name.")


@router.post("/execute")
async def execute(app: App, store: Mine, body: Execution) -> Result:
    """Answers when the script ends or needs an approval. After the decision, Gofer finishes it."""
    if body.language not in (None, *LANGUAGES):
        message = f"There is no language {str(body.language)[:40]!r}."
        raise GoferError("unknown_language", message, fix=f"There are: {', '.join(LANGUAGES)}.")
    timeout = body.timeout and min(body.timeout, app.settings.script_seconds)
    person = Gofer.over(app, store.owner)
    return await person.run(body.code, id=body.id, timeout=timeout, env=body.env, files=body.files)

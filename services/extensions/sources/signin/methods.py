"""What a person enters to sign in, by method."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints

from gofer.services.extensions.sources.signin.providers import DEFAULT

Place = Literal["header", "query", "cookie", "env"]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]


class _Method(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    provider: Line = DEFAULT
    secret: SecretStr = SecretStr("")  # the key, token, password or client secret


class Key(_Method):
    """What is left blank comes from the description, here and below."""

    type: Literal["key"]
    place: Place | None = None
    name: Line = ""


class Bearer(_Method):
    type: Literal["bearer"]


class Basic(_Method):
    type: Literal["basic"]
    user: Line = ""


class OAuth(_Method):
    type: Literal["oauth", "client"]  # the code flow, or client credentials
    client_id: Line = ""
    authorization_url: Line = ""
    token_url: Line = ""
    scopes: list[Line] | None = None


Method = Annotated[Key | Bearer | Basic | OAuth, Field(discriminator="type")]

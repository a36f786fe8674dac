"""Defines what a person enters for each method of signing in. Blanks come from the description."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints

from gofer.services.extensions.sources.signin.providers import DEFAULT

Place = Literal["header", "query", "cookie", "env"]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]


class _Method(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    provider: Line = DEFAULT
    # This is the key, the token, the password or the client secret.
    secret: SecretStr = SecretStr("")


class Key(_Method):
    """An API key. A `place` or `name` that is left blank comes from the description."""

    type: Literal["key"]
    place: Place | None = None
    name: Line = ""


class Bearer(_Method):
    type: Literal["bearer"]


class Basic(_Method):
    type: Literal["basic"]
    user: Line = ""


class OAuth(_Method):
    # `oauth` is the authorization code flow, and `client` is client credentials.
    type: Literal["oauth", "client"]
    client_id: Line = ""
    authorization_url: Line = ""
    token_url: Line = ""
    scopes: list[Line] | None = None


Method = Annotated[Key | Bearer | Basic | OAuth, Field(discriminator="type")]

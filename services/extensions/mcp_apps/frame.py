"""The proxy frame that holds a view, and the content security policy that both run under."""

import asyncio
import re
from collections.abc import Collection
from typing import Any

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import addresses

KINDS = ("connectDomains", "resourceDomains", "frameDomains", "baseUriDomains")
MAX_DOMAINS = 20  # The limit applies to each kind of domain.
RESOLVE_SECONDS = 3
SANDBOX = "allow-scripts allow-forms"  # Without allow-same-origin, each frame's origin is opaque.
_ORIGIN = re.compile(r"(?:https|wss)://(\*\.)?((?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*)(?::\d{1,5})?")
_LOCAL = ("localhost", "local", "internal", "lan", "home", "arpa")

# A srcdoc frame inherits this page's policy, whose frame-src also keeps it from navigating away.
PROXY = f"""<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>View</title>
<style>html, body, iframe {{ display: block; width: 100%; height: 100%; margin: 0; border: 0 }}
</style>
<body><script>
const OWN = "ui/notifications/sandbox-";
let view;
addEventListener("message", ({{ source, data }}) => {{
  const isOwn = String(data?.method).startsWith(OWN);
  if (source === parent && !view && data?.method === OWN + "resource-ready") {{
    view = document.createElement("iframe");
    view.title = "View";
    view.sandbox = "{SANDBOX}";
    view.srcdoc = data.params.html;
    document.body.append(view);
  }} else if (view && !isOwn) {{
    if (source === parent) view.contentWindow.postMessage(data, "*");
    if (source === view.contentWindow) parent.postMessage(data, "*");
  }}
}});
parent.postMessage({{ jsonrpc: "2.0", method: OWN + "proxy-ready", params: {{}} }}, "*");
</script>
"""


async def granted(declared: Any, own_hosts: Collection[str]) -> dict[str, list[str]]:
    """Returns the declared origins that a view may reach: encrypted, public and not Gofer's."""

    async def kept(asked: Any) -> list[str]:
        asked = asked[:MAX_DOMAINS] if isinstance(asked, list) else []
        origins = [one.lower().rstrip("/") for one in asked if isinstance(one, str)]
        safe = await asyncio.gather(*(_is_safe(one, own_hosts) for one in origins))
        return [one for one, is_safe in zip(origins, safe, strict=True) if is_safe]

    asked = declared if isinstance(declared, dict) else {}
    lists = await asyncio.gather(*(kept(asked.get(kind)) for kind in KINDS))
    return dict(zip(KINDS, lists, strict=True))


def policy(domains: dict[str, list[str]]) -> str:
    """Builds a view's content security policy. It may load nothing from 'self', which is Gofer."""
    connect, static, frames, bases = (domains[kind] for kind in KINDS)
    directives = {
        "default-src": [],
        "script-src": ["'unsafe-inline'", *static],
        "style-src": ["'unsafe-inline'", *static],
        **{f"{kind}-src": ["data:", "blob:", *static] for kind in ("img", "font", "media")},
        "connect-src": connect,
        "frame-src": frames,
        "base-uri": bases,
        "form-action": [],
        "frame-ancestors": ["'self'"],
        "sandbox": [SANDBOX],
    }
    nothing = ["'none'"]
    return "; ".join(" ".join([name, *(given or nothing)]) for name, given in directives.items())


async def _is_safe(origin: str, own_hosts: Collection[str]) -> bool:
    if len(origin) > 100 or not (found := _ORIGIN.fullmatch(origin)):
        return False
    is_wildcard, host = found.groups()
    covers_own = any(own == host or (is_wildcard and own.endswith(f".{host}")) for own in own_hosts)
    if covers_own or host.rpartition(".")[2] in _LOCAL:
        return False
    try:
        async with asyncio.timeout(RESOLVE_SECONDS):
            resolved = await addresses.resolve(outbound.parsed(f"https://{host}"))
    except (GoferError, TimeoutError):
        # A wildcard is allowed, since the parent of many hosts often has no address itself.
        return bool(is_wildcard)
    return all(map(outbound.is_public, resolved))

"""Asks the DNS where a domain's mail goes (MX), and where its mail programs connect (SRV)."""

import asyncio
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from gofer.services.features.mail.imap.autoconfig import is_host
from gofer.services.features.mail.imap.known_services import Endpoint, Security

SECONDS = 4
# The service names of RFC 6186 and RFC 8314.
_SERVICES: dict[str, dict[str, Security]] = {
    "imap": {"imaps": "tls", "imap": "starttls"},
    "smtp": {"submissions": "tls", "submission": "starttls"},
}


@dataclass(frozen=True)
class DnsRecords:
    server: str | None = None  # An IP address, with a port if it is unusual. None is the system's.

    async def mx(self, domain: str) -> str | None:
        """The host that the domain prefers for incoming mail."""
        records = sorted(await self._ask(domain, "MX"), key=lambda record: record.preference)
        return next(filter(is_host, (_text(record.exchange) for record in records)), None)

    async def srv(self, domain: str, protocol: str) -> Endpoint | None:
        """The preferred server. A record whose target is "." says that there is none."""
        services = _SERVICES[protocol]
        answers = await asyncio.gather(*(self._ask(f"_{s}._tcp.{domain}", "SRV") for s in services))
        offered = [
            ((record.priority, security != "tls", -record.weight), host, record.port, security)
            for security, records in zip(services.values(), answers, strict=True)
            for record in records
            if record.port and is_host(host := _text(record.target))
        ]
        return Endpoint(*min(offered)[1:]) if offered else None

    async def _ask(self, name: str, kind: str) -> list[Any]:
        from dns.asyncresolver import Resolver
        from dns.exception import DNSException

        try:
            resolver = Resolver(configure=not self.server)
            if self.server:
                place = urlsplit(f"//{self.server}")
                resolver.port = place.port or 53
                resolver.nameservers = [place.hostname or ""]
            # The final dot keeps the machine's search domains from being tried.
            return list(await resolver.resolve(f"{name}.", kind, lifetime=SECONDS))
        except (DNSException, OSError):
            return []


def _text(name: object) -> str:
    return str(name).lower().rstrip(".")

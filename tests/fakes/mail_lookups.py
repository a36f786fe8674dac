"""The DNS, domains' own autoconfig files and Thunderbird's ISPDB, all on loopback."""

import asyncio
from contextlib import asynccontextmanager

from dns import message, rcode, rdatatype, rrset
from fastapi import FastAPI, Request, Response

from tests.harness import served


def server(host, port, security="SSL", user="%EMAILADDRESS%", methods=("password-cleartext",)):
    return (
        f"<hostname>{host}</hostname><port>{port}</port><socketType>{security}</socketType>"
        f"<username>{user}</username>"
        + "".join(f"<authentication>{method}</authentication>" for method in methods)
    )


def config(imap, smtp):
    """An autoconfig file with these lists of servers, after a POP3 server."""
    return (
        '<?xml version="1.0" encoding="UTF-8"?><clientConfig version="1.1"><emailProvider id="x">'
        "<displayName>Gmail</displayName>"
        f'<incomingServer type="pop3">{server("pop.host.test", 995)}</incomingServer>'
        + "".join(f'<incomingServer type="imap">{one}</incomingServer>' for one in imap)
        + "".join(f'<outgoingServer type="smtp">{one}</outgoingServer>' for one in smtp)
        + "</emailProvider></clientConfig>"
    )


class MailLookups(asyncio.DatagramProtocol):
    def __init__(self):
        self.files = {}  # The keys are "autoconfig/DOMAIN", "well-known/DOMAIN" or "ispdb/DOMAIN".
        self.records = {}  # The keys are "TYPE NAME".
        self.asked = []
        self.app = FastAPI()
        self.app.get("/{path:path}")(self._file)

    async def _file(self, path: str, request: Request):
        self.asked.append(f"{path}?{request.url.query}".rstrip("?"))
        return Response(self.files.get(path, "Not found"), 200 if path in self.files else 404)

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, data, sender):
        query = message.from_wire(data)
        [question], answer = query.question, message.make_response(query)
        self.asked.append(key := f"{rdatatype.to_text(question.rdtype)} {question.name}"[:-1])
        if key in self.records:
            found = rrset.from_text(question.name, 60, "IN", question.rdtype, *self.records[key])
            answer.answer.append(found)
        else:
            answer.set_rcode(rcode.NXDOMAIN)
        self._transport.sendto(answer.to_wire(), sender)


@asynccontextmanager
async def mail_lookups():
    fake, loop = MailLookups(), asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(lambda: fake, ("127.0.0.1", 0))
    try:
        async with served(fake.app) as url:
            fake.settings = {
                "mail_lookups": "true",
                "mail_autoconfig_urls": f"{url}/autoconfig/{{domain}},{url}/well-known/{{domain}}",
                "mail_ispdb_url": f"{url}/ispdb/{{domain}}",
                "mail_dns_server": f"127.0.0.1:{transport.get_extra_info('sockname')[1]}",
            }
            yield fake
    finally:
        transport.close()

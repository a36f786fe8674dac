"""A condition that names a site or an address. However either is spelled, it is the same place."""

import re

from gofer.services.base.text.wildcards import matches

_ADDRESS = re.compile(
    r"""(?:(?P<scheme>https?)://)? (?P<user>[^/?\#\\\s]*@)? (?:www\.)?
    (?P<host>[\w*-]++(?:\.[\w*-]++)*+) \.? (?P<port>:\d++)? (?P<rest>[/?\#\\].*)?""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_NAMED = re.compile(r"[\w-]\.[^\W\d_]{2}")  # as `example.com`, and unlike `*.pdf` or `1.5`


def fits(pattern: str, text: str, *, allows: bool) -> bool:
    """To allow, a star in the host stays in the host. To ask or block, a site has its subdomains
    and its mail addresses too.
    """
    wanted, given = _ADDRESS.fullmatch(pattern), _ADDRESS.fullmatch(text)
    if not wanted or wanted["user"] or not (wanted["scheme"] or _NAMED.search(wanted["host"])):
        return matches(pattern, text)
    if not allows:
        return matches(pattern, text) or bool(given and _is_within(wanted, given))
    if given and (given["scheme"] or "." in given["host"]):
        return _is_same(wanted, given)
    return "://" not in text and matches(pattern, text)


def _is_same(wanted: re.Match[str], given: re.Match[str]) -> bool:
    schemes = {one["scheme"].lower() for one in (wanted, given) if one["scheme"]}
    is_open = wanted[0].endswith("*") and not wanted["rest"]
    return (
        len(schemes) <= 1
        and not given["user"]
        and matches(wanted["host"], given["host"])
        and (is_open or wanted["port"] == given["port"])
        and (is_open or matches(wanted["rest"] or "/", given["rest"] or "/"))
    )


def _is_within(wanted: re.Match[str], given: re.Match[str]) -> bool:
    return (
        matches(f"*.{wanted['host']}", f".{given['host']}")
        and wanted["port"] in (None, given["port"])
        and (wanted["rest"] in (None, "/") or matches(wanted["rest"], given["rest"] or "/"))
    )

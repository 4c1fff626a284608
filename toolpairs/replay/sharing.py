"""Whether people on other machines can reach the app, and so must not be lent this machine's keys."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from toolpairs.core.loopback import LOOPBACK_NAMES

_LOOPBACK = LOOPBACK_NAMES | {"[::1]"}  # as a Host header spells it
_OF_A_PROXY = ("forwarded", "x-forwarded-", "x-real-ip", "via", "x-original-", "cf-", "true-client-ip", "tailscale-")


def is_reachable(address: str | None, allowed_hosts: Sequence[str], headers: Mapping[str, str]) -> bool:
    """A proxy may rewrite Host, but not hide the page that the visitor is on, and most say that they forward."""
    if address not in _LOOPBACK or not allowed_hosts or not _LOOPBACK.issuperset(allowed_hosts):
        return True
    sent = {name.lower(): value for name, value in headers.items()}
    return any(name.startswith(_OF_A_PROXY) for name in sent) or not all(
        _is_loopback(sent[name]) for name in ("origin", "referer") if name in sent
    )


def _is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in _LOOPBACK
    except ValueError:
        return False

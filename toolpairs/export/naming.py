"""What a download is called."""

from pathlib import PureWindowsPath

from toolpairs.core.nodes import clean
from toolpairs.core.words import joined
from toolpairs.documents import Document
from toolpairs.documents.packing import unpacked_name

from .account import Account
from .outcome import fixed_suffix
from .plan import Plan


def stem_of(document: Document) -> str:
    return PureWindowsPath(unpacked_name(document.name)).stem


def fixed_name(document: Document, plan: Plan, account: Account) -> str:
    """A file is called fixed only if it is."""
    stem = "transcript" if plan.redact else stem_of(document) or "transcript"
    strategy = "" if plan.strategy in ("recover", "none") else plan.strategy
    if account.is_sound:
        state = "" if strategy or not account.changes else "fixed"
    else:
        state = "still-broken" if account.errors else "partly-checked"
    tags = {strategy: True, state: True, "trimmed": plan.budget, "chat": plan.to_chat, "redacted": plan.redact}
    return joined(".", clean(stem), *(tag for tag, applies in tags.items() if applies)) + fixed_suffix(document, plan)

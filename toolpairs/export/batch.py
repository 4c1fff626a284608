"""What the exports of many files are made from."""

import re
from collections.abc import Callable
from typing import NamedTuple

from toolpairs.core.secrets import without_secrets
from toolpairs.core.words import joined
from toolpairs.documents import Document

from .plan import Plan

Job = tuple[Document, Plan]


class Unopened(NamedTuple):
    """A file that could not be read at all."""

    name: str
    reason: str
    content: Callable[[], bytes]


def told(reason: str, redact: bool) -> str:
    """A reason names the file, and may quote the provider's error."""
    line = re.search(r"\b(?:line|row|request) \d+", reason)
    return joined(": ", line[0] if line else "", "not read or not repaired.") if redact else without_secrets(reason)

"""The one reply that every vendor gives, each in its own shape."""

import re
from typing import Any

Node = dict[str, Any]

TEXT = "The transcript is sound, so here is an answer."
THOUGHT = "Every call has its result."
SIGNATURE = "c2lnbmVkIGJ5IHRoZSBzZXJ2ZXI="
CALLS = [("call_paris4Xq", "get_weather", {"city": "Paris"}), ("call_tokyo7Kd", "get_time", {"zone": "Asia/Tokyo"})]
TOKENS_IN, TOKENS_OUT = 42, 11
FAILURE = "The server had an error."


def words(text: str) -> list[str]:
    return re.findall(r"\s*\S+", text)


def thirds(arguments: str) -> list[str]:
    return [arguments[:5], arguments[5:12], arguments[12:]]

"""The timeline: what it shows (`steps`, `view`), and the script and styles that draw it in the app and the report."""

from functools import cache
from pathlib import Path


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")

"""The timeline: what it shows (`steps`, `view`, `payload`), and the script and styles that draw it in a browser."""

import re
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def script(entry: str) -> str:
    """Return a module with the files that it imports written into it, each once.

    They end up in one scope, so no two may declare the same top-level name, and no import may rename.
    """
    seen: set[str] = set()

    def inline(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        return _IMPORT.sub(lambda found: inline(found[1]), asset(name))

    return inline(entry)

"""Finds the printed values among other text, in one pass from left to right."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolpairs.core.nodes import Json

from ..captures.literals import BrokenOff
from ..captures.logs import TRACEBACK
from ..captures.reader import Reader
from ..captures.spans import OPENING

_MAY_START = r"""(?=[F\[{("']|(?<!\w)\w*+(?:[.(=:]|\ \{))"""  # spares trying each of the choices all through prose
_START = re.compile(
    rf"""{_MAY_START}(?:
      (?P<traceback>{TRACEBACK})
    | (?<![\w.$])(?:(?=[A-Z]\w{{0,40}}Message)\w++(?:\(|\ \{{)|[\w.]++\((?=\s*+\w++=))
    | {OPENING}
    | \{{(?=\s*+(?:[“\u2018…]|:\w)) | \[(?=\s*+(?:\(\s*+["']|new\ |\.\.\.|…|[*%]|["']role["']\ ?=>|\[\s*+["']|\w++,\s))
    | (?P<fields>(?<!\\)["'](?:role|content|tool_calls|tool_call_id|info|parts|model|messages|contents|input)["']\ ?:
        | \brole:\ ["'])
    | (?P<attributes>\b(?:role|content|parts)=["'\[<])
    )""",
    re.VERBOSE,
)


class Printed(NamedTuple):
    value: Json
    start: int
    end: int
    slip: int | None  # where its syntax first had to be forgiven


def values_in(text: str) -> Iterator[Printed]:
    reader, position = Reader(text), 0
    while match := _START.search(text, position):
        if match["traceback"]:
            position = match.end()
            continue
        if match["fields"]:  # an object that lost its opening brace, and perhaps more
            value = {BrokenOff(): BrokenOff()} | _with_role(reader.fields_at(match.start()))
        elif match["attributes"]:  # as `str` prints a Pydantic model
            value = _typed(reader.fields_at(match.start()))
        else:
            value = reader.value_at(match.start())
        position = max(reader.position, match.start() + 1)
        yield Printed(value, match.start(), position, min(reader.slips, default=None))


def _with_role(fields: dict[str, Json]) -> dict[str, Json]:
    """The role may have been cut off with the brace, but only one role has each of these fields."""
    role = "assistant" if "tool_calls" in fields else "tool" if "tool_call_id" in fields else None
    return {"role": role} | fields if role and fields.keys().isdisjoint({"type", "additional_kwargs"}) else fields


def _typed(fields: dict[str, Json]) -> dict[str, Json]:
    """Printed so, a LangChain message shows its class only by its fields."""
    if fields.keys().isdisjoint({"additional_kwargs", "tool_call_id"}) or fields.keys() & {"role", "type"}:
        return {key: value for key, value in fields.items() if value is not None or key == "content"}
    is_reply = fields.get("response_metadata") or fields.keys() & {"tool_calls", "usage_metadata"}
    return {"type": "tool" if "tool_call_id" in fields else "ai" if is_reply else "human"} | fields

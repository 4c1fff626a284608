"""Server-sent events, from bytes in any pieces to JSON objects."""

import codecs
import io
from collections.abc import Iterable, Iterator

from toolpairs.core.nodes import Node, dig, parsed

_FIELDS = ("", "data", "event", "id", "retry")  # a comment has no name


class GarbledEvent(ValueError):
    """An event's data, which is the argument, is not a JSON object."""


def read_events(chunks: Iterable[bytes]) -> Iterator[Node]:
    """Yield each event as soon as it is whole, until the stream ends or says `[DONE]`."""
    for lines, is_closed in _blocks(_lines(chunks)):
        fields = [line.partition(":") for line in lines]
        name = next((value.strip() for field, _, value in fields if field == "event"), "")
        data = "\n".join(value.removeprefix(" ") for field, _, value in fields if field == "data")
        if data.startswith("[DONE]"):
            return
        event = parsed(data)
        if name == "error" and dig(event, "type") != "error" and not dig(event, "error"):
            yield {"type": "error", "error": event if isinstance(event, dict) else data}
        elif isinstance(event, dict):
            yield event
        elif data.strip() and name != "ping" and is_closed:  # if not closed, the stream was only cut off
            raise GarbledEvent(data)
        # Gemini writes an error into a stream as plain JSON.
        rest = "".join("".join(line) for line in fields if line[0] not in _FIELDS)
        if rest and dig(stray := parsed(rest), "error"):
            yield stray


def _blocks(lines: Iterable[str]) -> Iterator[tuple[list[str], bool]]:
    """Yield the lines of each event, and whether a blank line closed it."""
    block = []
    for line in lines:
        if line:
            block.append(line)
        elif block:
            yield block, True
            block = []
    yield block, False


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Unlike `splitlines`, this breaks only at CR and LF: JSON may hold Unicode's other line breaks."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), translate=True)
    begun: list[str] = []
    for chunk in chunks:
        *ends, rest = decoder.decode(chunk).split("\n")
        for end in ends:
            yield "".join([*begun, end])
            begun = []
        begun.append(rest)
    if last := "".join([*begun, decoder.decode(b"", final=True)]).rstrip("\n"):
        yield last

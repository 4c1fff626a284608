"""Calls and results that are written into a text: between `<tool_call>` or `<tool_response>` tags, or as bare JSON."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from toolpairs.core.json_text import as_text
from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, Node, dig, objects, parsed, word
from toolpairs.core.pieces import CALL, MALFORMED, RESULT

from .structure import ARGUMENTS, ID, NAME, Shape

TAGS = {CALL: "tool_call", RESULT: "tool_response"}
_KINDS = {tag: kind for kind, tag in TAGS.items()}
_THOUGHT = r"<think>[^<]*+(?:<(?!/?think>)[^<]*+)*+</think>"
# A tag in a thought or in quoted code is only talked about. No search passes a second opening, so all is linear.
_MARKUP = re.compile(
    rf"""{_THOUGHT} | ```.*?``` | ~~~.*?~~~ | `[^`\n]*+` | (?P<end_of_thought></think>)
    | <(?P<tag>tool_call|tool_response)> (?P<body>[^<]*+(?:<(?!/?(?P=tag)>)[^<]*+)*+) </(?P=tag)>
    | <(?P<unclosed>tool_call|tool_response)> (?=\s*+[{{\[])""",
    re.VERBOSE | re.DOTALL,
)
_OPENING_THOUGHT = re.compile(rf"\s*+(?:{_THOUGHT})?")
# Where a call is not JSON, it is a Python dict, or Qwen's or GLM's XML.
_NAME_IN_OTHER_SYNTAX = re.compile(
    r"""["']name["']\s*+:\s*+["']([\w.:/ -]++)["']|<function=([\w.-]++)>|\A\s*+([\w.-]++)\s*+(?:<arg_key>|\Z)"""
)
_OF_EACH_CALL = re.compile(r"""["']arguments["']\s*+:|<function=""")
_ONLY_WORDS = re.compile(r"[^{\[(<\n]*+")
_GOES_ON = re.compile(r"[ \t]*+(?:[^\s<]|</(?:code|pre)>)")
_QUOTING = re.compile(r"(?:\A|\n)(?:(?: {4}|\t)[ \t]*+| *+>[ >]*+)\Z")
_TOOL_NAME = re.compile(r"[\w.-]{1,100}")
_IDS = ("id", "tool_call_id")
_OF_A_RESULT = {"name", "content", "tool_call_id"}

SHAPE = Shape("content", id=ID, tool_call_id=ID, name=NAME, arguments=ARGUMENTS)


class Half(dict[str, Any]):
    """A call or a result, with its own spelling. An edited copy is a plain dict, and is spelled afresh."""

    __slots__ = ("is_listed", "kind", "may_be_quoted", "shares_a_result", "text")

    def __init__(self, kind: str, fields: Node, text: str = "", *, shares_a_result: bool = False) -> None:
        super().__init__(fields)
        self.kind, self.text, self.shares_a_result = kind, text, shares_a_result
        self.is_listed = False  # its tags hold other calls too
        self.may_be_quoted = False  # it stands where an example would


def opens_with_a_result(text: str) -> bool:
    return text.lstrip().startswith(f"<{TAGS[RESULT]}>")


def split(text: str) -> list[str | Half]:
    """Part a text into its tags and what is around them."""
    if "<tool_" not in text:
        return [text]
    segments: list[str | Half] = []
    position, may_open_in_thought = 0, not opens_with_a_result(text)
    for match in _MARKUP.finditer(text):
        if match["end_of_thought"] and may_open_in_thought:  # a chat template may have written the `<think>`
            segments, position, may_open_in_thought = [], 0, False
        elif (match["tag"] or match["unclosed"]) and not _is_mention(match):
            before, halves = text[position : match.start()], _halves(match)
            is_set_off = _QUOTING.search(before[max(before.rfind("\n"), 0) :]) or _GOES_ON.match(text, match.end())
            for half in halves:
                half.is_listed, half.may_be_quoted = len(halves) > 1, half.kind == CALL and bool(is_set_off)
            segments += [before, *halves]
            position = match.end()
    return [*segments, text[position:]]


def _is_mention(match: re.Match[str]) -> bool:
    """Say whether a call's tags hold mere words of a sentence. GLM writes a call without arguments as just its name."""
    if match["tag"] != TAGS[CALL] or not _ONLY_WORDS.fullmatch(body := match["body"]):
        return False
    return body.strip(" .…") != body or bool(_GOES_ON.match(match.string, match.end()))


def _halves(match: re.Match[str]) -> list[Half]:
    tag = match["tag"] or match["unclosed"]
    listed = parsed(match["body"]) if match["tag"] == TAGS[CALL] else None
    if listed and isinstance(listed, list) and all(word(dig(call, "name")) for call in listed):
        return [Half(CALL, call, tagged(CALL, call)) for call in listed]
    fields = match["tag"] and _fields(_KINDS[tag], match["body"])
    return [Half(_KINDS[tag], fields, match[0]) if fields else Half(MALFORMED, {tag: match[0]}, match[0])]


def split_bare(text: str) -> list[str | Half]:
    """Part a text that is one call or a list of calls, perhaps after a thought. One result may answer a whole list."""
    body = _after_the_thought(text)
    value = parsed(body)
    calls = objects(value if isinstance(value, list) else [value]) or [_call_in(body) or {"arguments": body}]
    halves = [Half(CALL, call, shares_a_result=bool(at)) for at, call in enumerate(calls)]
    return [text.removesuffix(body), *halves]


def _after_the_thought(text: str) -> str:
    thought = _OPENING_THOUGHT.match(text)
    return text[thought.end() if thought else 0 :]


def _fields(kind: str, body: str) -> Node | None:
    value = parsed(body)
    if kind == CALL:
        if isinstance(value, dict) and word(value.get("name")):
            return value
        return _call_in(body) if len(_OF_EACH_CALL.findall(body)) < 2 else None
    is_labelled = isinstance(value, dict) and "content" in value and len(value) > 1 and value.keys() <= _OF_A_RESULT
    # Otherwise the tags hold the tool's own output, whatever its keys.
    return value if is_labelled and _TOOL_NAME.fullmatch(word(value.get("name", "-"))) else {"content": body.strip()}


def _call_in(body: str) -> Node | None:
    named = _NAME_IN_OTHER_SYNTAX.search(body)
    return {"name": next(filter(None, named.groups())), "arguments": body.strip()} if named else None


def said_in(text: str) -> Iterator[Json]:
    """Yield the parts of a text one by one, without the ids of its calls and results."""
    for own in split(text):
        if isinstance(own, str):
            yield own
        elif own.keys().isdisjoint(_IDS):
            yield own.text
        else:
            yield from (held.value for held in values_in(own) if held.path[0] not in _IDS)


def tagged(kind: str, node: Node) -> str:
    if isinstance(node, Half) and node.text:
        return node.text
    body = node["content"] if node.keys() == {"content"} else node
    return f"<{TAGS[kind]}>\n{as_text(body)}\n</{TAGS[kind]}>"


def joined(texts: Iterable[str]) -> str:
    """Put a line break wherever two texts would touch."""

    def spaced() -> Iterator[str]:
        last = "\n"
        for text in filter(None, texts):
            yield text if last[-1].isspace() or text[0].isspace() else f"\n{text}"
            last = text

    return "".join(spaced()).strip()


def respelled(text: str, change: Callable[[Json, Shape], Json]) -> str:
    """Return a text with the same calls and results, and with `change` applied to them and to all around them."""
    if len(segments := split(text)) > 1:
        return joined(
            tagged(own.kind, change(dict(own), SHAPE))
            if isinstance(own, Half) and own.kind in TAGS
            else change(own.text if isinstance(own, Half) else own, SHAPE)
            for own in segments
        )
    value = parsed(_after_the_thought(text))
    calls = value if isinstance(value, list) else [value]
    if calls and all(isinstance(call, dict) and "name" in call for call in calls):
        return as_text(change(value, SHAPE))
    return word(change(text, SHAPE))

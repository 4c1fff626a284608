"""A small, sound conversation, and the ways in which real programs break one."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from toolpairs.core.pieces import CALL, RESULT, SYSTEM
from toolpairs.formats.conversation import Conversation, Line, assistant, call, result, system, user

SOUND: Conversation = (
    system("You plan day trips. Check the facts with tools."),
    user("Can we cycle to the coast on Saturday?"),
    call("call_sky", "get_forecast", day="Saturday"),
    call("call_route", "plan_route", to="the coast"),
    result("call_sky", "get_forecast", "Dry, 17 °C, light westerly wind"),
    result("call_route", "plan_route", "42 km, mostly flat, along the canal"),
    assistant("Yes: it stays dry, and it is 42 flat kilometres."),
    user("Book us a train back."),
    call("call_train", "book_train", time="17:40", bikes=2),
    result("call_train", "book_train", "Booked, reference KX4471"),
    assistant("You are on the 17:40, reference KX4471."),
    user("Thanks! What should we pack?"),
)


def intact(lines: Conversation, call_id: str) -> tuple[int, int] | None:
    """Find a call and its only result, if that pair is still whole."""
    places = [at for at, line in enumerate(lines) if call_id and line.id == call_id]
    is_whole = [lines[at].kind for at in places] == [CALL, RESULT] and all(
        own.id for own in lines[places[0] : places[1]]
    )
    return (places[0], places[1]) if is_whole else None


def _without(lines: Conversation, at: int) -> list[Line]:
    return [*lines[:at], *lines[at + 1 :]]


def _with(lines: Conversation, at: int, *added: Line) -> list[Line]:
    return [*lines[:at], *added, *lines[at:]]


def _interrupt(lines: Conversation, _: int, answer: int) -> list[Line]:
    return _with(lines, answer, user("Hello? Are you still there?"), assistant("Still working on it."))


def _reuse_id(lines: Conversation, asked: int, answer: int) -> list[Line]:
    twin = replace(lines[asked], arguments={**lines[asked].arguments, "again": True})
    return _with(_with(lines, answer + 1, replace(lines[answer], text="A second, different answer")), asked + 1, twin)


def _cut(lines: Conversation, _: int, answer: int) -> list[Line]:
    return [*(line for line in lines[:answer] if line.kind == SYSTEM), *lines[answer:]]


class Mishap(NamedTuple):
    story: str
    damage: Callable[[Conversation, int, int], list[Line]]


MISHAPS = {
    "Lose a result": Mishap("The tool crashed, and nothing was stored.", lambda s, _, answer: _without(s, answer)),
    "Lose a call": Mishap("The reply was stored without its call.", lambda s, asked, _: _without(s, asked)),
    "Interrupt": Mishap("The user spoke while the tool was running.", _interrupt),
    "Repeat a result": Mishap("A retry stored the result twice.", lambda s, _, answer: _with(s, answer, s[answer])),
    "Reuse an id": Mishap("Two parallel calls got the same id.", _reuse_id),
    "Cut the history": Mishap("A window dropped the oldest messages.", _cut),
}

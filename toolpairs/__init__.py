"""See and repair the tool calls and results that don't line up in an LLM transcript."""

from .adapter import Answer, OpenAIAdapter, OpenAIConfig, map_openai_finish_reason
from .api import check, fix
from .convert import to_openai_messages, to_openai_tools
from .diagnosis import Finding
from .errors import RefusedError, ReplayError, ToolpairsError, UnreadableError, UsageError
from .history import (
    find_dangling_messages,
    find_safe_trim_index,
    normalize_tool_transcript,
    remove_dangling_messages,
    repair_tool_message_history,
    tool_history_repair_changed,
)
from .mending import Change, Fixed
from .rules.error_text import read_error
from .rules.scene import ProviderError

__all__ = [
    "Answer",
    "Change",
    "Finding",
    "Fixed",
    "OpenAIAdapter",
    "OpenAIConfig",
    "ProviderError",
    "RefusedError",
    "ReplayError",
    "ToolpairsError",
    "UnreadableError",
    "UsageError",
    "check",
    "find_dangling_messages",
    "find_safe_trim_index",
    "fix",
    "map_openai_finish_reason",
    "normalize_tool_transcript",
    "read_error",
    "remove_dangling_messages",
    "repair_tool_message_history",
    "to_openai_messages",
    "to_openai_tools",
    "tool_history_repair_changed",
]

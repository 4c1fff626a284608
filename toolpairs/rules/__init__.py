"""The rules: one module each, or one for a small family, with its words, example, checks and fixes."""

from toolpairs.core.registry import registered

from .base import Rule

RULES: dict[str, Rule] = {
    rule.id: rule
    for family in registered(
        __name__,
        "RULES",
        "dangling_call",
        "orphan_result",
        "displaced_result",
        "duplicate_result",
        "call_ids",
        "call_not_last",
        "mixed_result_turn",
        "result_mismatch",
        "server_tools",
        "bad_arguments",
        "bad_result",
        "non_finite_number",
        "bad_tool_name",
        "too_many_calls",
        "content_parts",
        "empty_content",
        "missing_reasoning",
        "reasoning_not_first",
        "stray_reasoning",
        "signatures",
        "changed_thinking",
        "item_ids",
        "unstored_item",
        "tools_not_declared",
        "role_order",
        "no_user_message",
        "unsupported_role",
        "system_position",
        "assistant_last",
        "unknown_field",
        "missing_field",
        "malformed_message",
    )
    for rule in family
}

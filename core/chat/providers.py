"""How the providers differ. Thinking is turned off, since several refuse tools, JSON or a whole reply with it."""

from collections.abc import Sequence
from typing import Any

from core.chat.models import Endpoint, Provider

Message = dict[str, Any]
_WITHOUT_THINKING: dict[str, dict[str, Any]] = {
    Provider.DEEPSEEK: {"thinking": {"type": "disabled"}},
    Provider.DASHSCOPE: {"enable_thinking": False},
    Provider.VLLM: {"chat_template_kwargs": {"enable_thinking": False}},
    Provider.OLLAMA: {"reasoning_effort": "none"},
}


def request_for(
    endpoint: Endpoint, messages: Sequence[Message], tools: Sequence[Message], *, wants_json: bool
) -> dict[str, Any]:
    """No `tool_choice`, which Ollama lacks, and no `json_schema`, which DeepSeek refuses."""
    limit = "max_completion_tokens" if endpoint.provider == Provider.OPENAI else "max_tokens"
    request = {
        "model": endpoint.model,
        "messages": [_as_sent(message, endpoint) for message in messages],
        limit: endpoint.reply_tokens,
        "extra_body": _WITHOUT_THINKING.get(endpoint.provider),
    }
    if tools:
        request["tools"] = list(tools)
    if wants_json:
        request["response_format"] = {"type": "json_object"}
    return request


def _as_sent(message: Message, endpoint: Endpoint) -> Message:
    """DeepSeek wants each of its turns back with the reasoning, even an empty one. Others do not know the field."""
    if endpoint.provider == Provider.DEEPSEEK and message["role"] == "assistant":
        return {"reasoning_content": "", **message}
    return {key: value for key, value in message.items() if key != "reasoning_content"}

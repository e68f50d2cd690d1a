"""What an endpoint answers. The SDK takes any 200 for a completion, so it is checked here."""

from pydantic import AliasChoices, AliasPath, BaseModel, Field, JsonValue


class ToolCall(BaseModel):
    id: str | None = None
    name: str = Field(validation_alias=AliasPath("function", "name"))
    # Meant to be the text of a JSON object, and may be anything.
    arguments: JsonValue = Field(None, validation_alias=AliasPath("function", "arguments"))


def _in_message(name: str) -> AliasPath:
    return AliasPath("choices", 0, "message", name)


class Reply(BaseModel):
    message: dict[str, JsonValue] = Field(validation_alias=AliasPath("choices", 0, "message"), repr=False)
    content: str | None = Field(None, validation_alias=_in_message("content"))
    reasoning: str | None = Field(
        None, validation_alias=AliasChoices(_in_message("reasoning_content"), _in_message("reasoning"))
    )
    tool_calls: list[ToolCall] | None = Field(None, validation_alias=_in_message("tool_calls"))
    finish_reason: str | None = Field(None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    tokens_in: int | None = Field(None, ge=0, lt=10**9, validation_alias=AliasPath("usage", "prompt_tokens"))
    tokens_out: int | None = Field(None, ge=0, lt=10**9, validation_alias=AliasPath("usage", "completion_tokens"))

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason not in (None, "stop", "tool_calls", "function_call")

"""Remarks for the reviewer."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

# `review` keeps a task from completing until a person has looked.
Severity = Literal["info", "warning", "review"]


class Finding(BaseModel):
    model_config = ConfigDict(frozen=True)

    code: str
    severity: Severity
    message: str
    file: str | None = None
    line: int | None = None

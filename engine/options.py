"""What a user chooses for a migration."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

BOOKKEEPING_COLUMN_WORDS = ("isDelete", "createTime", "updateTime", "version")
HIDDEN_COLUMN_WORDS = ("password", "token", "secret", "salt", *BOOKKEEPING_COLUMN_WORDS)


class Dialect(StrEnum):
    MYSQL = "mysql"
    POSTGRES = "postgres"


class StatementOverride(BaseModel):
    """A user's corrections to one loose statement."""

    model_config = ConfigDict(extra="forbid")

    method: str | None = None
    # By the literal's name in the report.
    literals: dict[str, Literal["parameter", "constant"]] = {}


class Options(BaseModel):
    dialect: Dialect
    module: str = "migrated"
    package: str = "com.example.migrated"
    stack: Literal["mybatis"] = "mybatis"
    # Columns that a loose `SELECT *` leaves out, matched by word.
    hidden_columns: tuple[str, ...] = HIDDEN_COLUMN_WORDS
    # By unit id.
    overrides: dict[str, StatementOverride] = {}

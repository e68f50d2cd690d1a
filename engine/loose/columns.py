"""What a column's name and type say about its job."""

from engine.ir.words import split_words
from engine.sql.types import Field, Kind

_DELETE_FLAGS = frozenset(
    """
    isdelete isdeleted isdel deleted del delflag deleteflag deletedflag deletemark delmark isremoved removed
    deletedat deletetime deletedtime deletestatus delstatus 是否删除 删除标志 删除标记 逻辑删除
    """.split()
)
_STATE_WORDS = frozenset("status state flag enabled enable disabled active valid locked visible archived".split())
_CODE_WORDS = frozenset("type kind role gender sex".split())


def is_delete_flag(name: str) -> bool:
    words = split_words(name)
    return any("".join(words[start:]) in _DELETE_FLAGS for start in range(len(words)))


def is_state_flag(column: Field) -> bool:
    words = split_words(column.name) or [""]
    is_named_so = words[-1] in _STATE_WORDS or (words[0] in ("is", "has") and len(words) > 1)
    # Chinese has no word breaks, and PostgreSQL folds `userStatus` into one word.
    ends_so = words[-1].endswith(("status", "状态", "标志")) or words[0].startswith("是否")
    asks = words[0].removeprefix("is") in _STATE_WORDS
    return is_named_so or ends_so or asks or column.type.kind is Kind.BOOLEAN or is_delete_flag(column.name)


def holds_codes(column: Field) -> bool:
    """Whether its values come from a short, fixed list."""
    last = (split_words(column.name) or [""])[-1]
    return is_state_flag(column) or bool(column.type.labels) or last in _CODE_WORDS or last.endswith(("类型", "角色"))

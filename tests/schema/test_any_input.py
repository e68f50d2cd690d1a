import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.schema.shape import schema_of
from engine.sql.source import SourceFile
from tests.schema import dumps
from tests.schema.support import MYSQL, POSTGRES, corrected, schema, shape

SCHEMAS = [
    schema(MYSQL, dumps.MYSQL_DUMP + dumps.MYSQL_MIGRATIONS),
    schema(POSTGRES, dumps.POSTGRES_DUMP, dumps.POSTGRES_MIGRATIONS),
]
WORDS = "( ) , ; ' \" ` \\ -- /* /*! */ $$ . :: 1 'a' + id int NULL NOT DEFAULT CHECK KEY ADD DROP TABLE ON AS enum [ ]"
words = st.sampled_from([*WORDS.split(), "\n", ""])
sql = st.lists(words, max_size=5).map(" ".join) | st.text(st.characters(), max_size=8)
briefly = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@briefly
@given(st.sampled_from(SCHEMAS), st.sampled_from(["name", "type", "default", "generated", "collation", "comment"]), sql)
def test_no_field_reaches_beyond_its_column(start, field, value):
    with suppress(InputError):
        result = corrected(start, "account", {"more": {"type": "varchar(9)", field: value}})
        account = shape(result, "account")
        assert getattr(account.columns.pop(), field) == value or field not in ("name", "comment") or not value
        assert account == shape(start, "account")
        assert [each.name for each in result.tables] == [each.name for each in start.tables]


@settings(briefly, max_examples=15)
@given(st.sampled_from(SCHEMAS), st.lists(st.tuples(st.integers(0, 999), words), min_size=1, max_size=3))
def test_a_damaged_script_raises_only_input_errors(start, damage):
    parts = re.findall(r"\w+\s*|\W\s*", "".join(script.text for script in start.scripts))
    for place, word in damage:
        parts[place % len(parts)] = f"{word} "
    with suppress(InputError):
        result = start.added(SourceFile("z.sql", "".join(parts))).schema
        for each in result.tables:
            wanted = schema_of(each)
            wanted.columns, wanted.comment = wanted.columns[-2::-1], "turned"
            with suppress(InputError):
                assert shape(result.corrected(each.schema, each.name, wanted), each.name).comment == "turned"
            with suppress(InputError):
                assert len(result.without(each.schema, each.name).tables) == len(result.tables) - 1

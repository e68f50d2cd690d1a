"""The types of the calls that stay with the server: aggregates, window functions and whatever has no Java form.

A wrong integer or scale would cut money short in silence, so anything uncertain is UNKNOWN.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.ir.builtins.mysql.arithmetic import QUOTIENT_PLACES
from engine.ir.builtins.mysql.comparisons import common_type
from engine.ir.builtins.mysql.mode import Mode
from engine.ir.builtins.mysql.types import (
    APPROXIMATE,
    BYTES,
    DATED,
    DATETIME,
    DOUBLE,
    ELAPSED,
    EXACT,
    FLOAT,
    JSON,
    MAX_SCALE,
    TEMPORAL,
    TIME,
    UNSIGNED,
    decimal_type,
    shown_scale,
    text_type,
    whole_digits,
)
from engine.ir.values import Expr
from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, UNKNOWN, Kind, SqlType

# The digits that SUM adds to its argument's.
_SUM_DIGITS = 22

_FIXED_BY_TYPE = {
    BIGINT: """count row_number rank dense_rank ntile found_rows row_count div timestampdiff to_seconds period_add
        period_diff bit_length ord inet_aton connection_id extract uncompressed_length""",
    UNSIGNED: "last_insert_id uuid_short crc32",
    INT: """length octet_length char_length character_length locate position instr find_in_set field strcmp ascii sign
        year quarter month day dayofmonth dayofyear dayofweek weekday week weekofyear yearweek hour minute second
        microsecond to_days datediff time_to_sec bit_count coercibility grouping interval regexp_instr json_length
        json_depth json_storage_size json_storage_free get_lock release_lock release_all_locks is_free_lock sleep
        benchmark validate_password_strength gtid_subset source_pos_wait master_pos_wait wait_for_executed_gtid_set""",
    BOOLEAN: """like regexp rlike regexp_like isnull is_uuid is_ipv4 is_ipv6 is_ipv4_compat is_ipv4_mapped json_valid
        json_contains json_contains_path json_overlaps json_schema_valid""",
    DOUBLE: """pow power sqrt exp ln log log2 log10 sin cos tan cot asin acos atan atan2 degrees radians pi rand std
        stddev stddev_pop stddev_samp variance var_pop var_samp percent_rank cume_dist match st_distance
        st_distance_sphere st_area st_length""",
    DATE: "date curdate current_date utc_date last_day makedate from_days",
    replace(DATETIME, scale=None): """now current_timestamp localtime localtimestamp sysdate utc_timestamp timestamp
        convert_tz""",
    replace(TIME, scale=None): "curtime current_time utc_time",
    ELAPSED: "timediff sec_to_time maketime time",
    text_type(): """date_format time_format get_format monthname dayname format format_bytes format_pico_time hex bin
        oct conv md5 sha sha1 sha2 uuid bin_to_uuid to_base64 inet_ntoa inet6_ntoa space soundex charset collation
        current_user user session_user system_user database schema version icu_version current_role roles_graphml
        statement_digest statement_digest_text gtid_subtract extractvalue updatexml st_astext st_aswkt st_geohash""",
    text_type(collation="utf8mb4_bin"): "->> json_unquote json_quote json_type json_pretty",
    JSON: """-> json_extract json_object json_array json_arrayagg json_objectagg json_set json_insert json_replace
        json_remove json_merge json_merge_patch json_merge_preserve json_array_append json_array_insert json_keys
        json_search json_schema_validation_report st_asgeojson""",
    BYTES: """unhex from_base64 uuid_to_bin inet6_aton aes_encrypt aes_decrypt compress uncompress random_bytes
        weight_string load_file st_asbinary st_aswkb""",
    UNKNOWN: """+ - * / % & | ^ << >> ~ negate mod abs round truncate floor ceil ceiling bit_and bit_or bit_xor char
        cast convert binary adddate subdate date_add date_sub timestampadd addtime subtime str_to_date least greatest
        json_value json_table name_const default is_used_lock ps_current_thread_id ps_thread_id point linestring polygon
        multipoint multilinestring multipolygon geomcollection geometrycollection""",
}
_FIXED = {name: type_ for type_, names in _FIXED_BY_TYPE.items() for name in names.split()}
# Text, unless an argument is binary.
_TEXTUAL = """concat concat_ws group_concat upper ucase lower lcase left right substring substr mid substring_index trim
    ltrim rtrim lpad rpad replace insert repeat reverse elt quote make_set export_set regexp_replace regexp_substr
    collate"""
_AS_FIRST_ARGUMENT = "min max any_value first_value last_value nth_value nullif values"


def is_surprising(name: str, args: Sequence[Expr]) -> bool:
    """The calls that give a DOUBLE or a text for a date."""
    surprises = ("abs", "negate", "round", "truncate", "floor", "ceil", "ceiling", "nullif")
    return name in surprises and bool(args) and args[0].type.kind in TEMPORAL


def server_type(mode: Mode, name: str, args: Sequence[Expr]) -> SqlType | None:
    if name in _FIXED:
        return _FIXED[name]
    if name in _TEXTUAL.split():
        kinds = {arg.type.kind for arg in args}
        return BYTES if Kind.BYTES in kinds else text_type(collation=mode.result_collation(args))
    if name in _AS_FIRST_ARGUMENT.split():
        return _computed(args[0].type) if args else UNKNOWN
    if name in ("coalesce", "ifnull", "if", "lag", "lead"):
        return common_type(mode, args[1:] if name == "if" else args[::2] if name in ("lag", "lead") else args)
    if name in ("sum", "avg"):
        return _total(name, args[0]) if args else UNKNOWN
    if name == "unix_timestamp":
        whole_seconds = not args or (args[0].type.kind in DATED and shown_scale(args[0].type) == 0)
        return BIGINT if whole_seconds else UNKNOWN
    if name == "from_unixtime":
        return text_type() if len(args) > 1 else replace(DATETIME, scale=None)
    return UNKNOWN if name.startswith(("st_", "mbr")) else None


def _computed(type_: SqlType) -> SqlType:
    if type_.kind in APPROXIMATE:
        return replace(DOUBLE if type_.kind is Kind.DOUBLE else FLOAT, scale=type_.scale)
    return text_type(type_.length, type_.collation) if type_.kind is Kind.TEXT else type_


def _total(name: str, value: Expr) -> SqlType:
    if value.type.kind in (*APPROXIMATE, Kind.TEXT):
        return DOUBLE
    if value.type.kind not in EXACT:
        return UNKNOWN
    whole, scale = whole_digits(value), shown_scale(value.type)
    if whole is None or scale is None:
        return decimal_type(None, None)
    if name == "sum":
        return decimal_type(whole + _SUM_DIGITS, scale, value.type.kept_scale)
    places = min(scale + QUOTIENT_PLACES, MAX_SCALE)
    return decimal_type(whole, places, max(places, 9))

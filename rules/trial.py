"""Shows which rules some SQL would match. The SQL is translated, but neither run nor stored."""

from django.utils.translation import gettext as _
from pydantic import BaseModel

from core.refusals import Refused
from core.text import storable
from engine.errors import InputError
from engine.options import Dialect, Options
from engine.report.advice import MatchedRule
from engine.sql.decode import decode
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from engine.translation import Manifest
from rules.matching import match_rules

# In characters. The web process does the work.
LONGEST_SQL = 200_000


class TriedUnit(BaseModel):
    id: str
    features: list[str]
    # Why it was not translated. It then has no features.
    reason: str | None


class Trial(BaseModel):
    units: list[TriedUnit]
    matches: list[MatchedRule]
    forces_review: bool


def try_rules(sql: str, dialect: str, ddl: str = "") -> Trial:
    try:
        manifest = _translated(sql, ddl, Dialect(dialect))
    except InputError as error:
        raise Refused(str(error)) from None
    if not (units := [unit for unit in manifest.units if unit.kind != "trigger"]):
        causes = (f"{each.file}:{each.line}: {each.message}" for each in manifest.findings if each.severity != "info")
        raise Refused(" ".join([_("There is no routine or statement to migrate."), next(causes, "")]).strip())
    matches = match_rules({unit.id: unit.features for unit in units}, dialect)
    return Trial(
        units=[TriedUnit(id=unit.id, features=unit.features, reason=unit.reason) for unit in units],
        matches=matches,
        forces_review=any(match.risk == "high" for match in matches),
    )


def _translated(sql: str, ddl: str, dialect: Dialect) -> Manifest:
    """As in a task, the SQL is a script if it defines something, and loose statements if not."""
    tables, pasted = [_file("tables.sql", ddl)] if ddl.strip() else [], _file("pasted.sql", sql)
    is_script = any(each.kind in ("routine", "trigger", "schema") for each in read_module([pasted], dialect).statements)
    module = read_module([*tables, pasted], dialect) if is_script else read_module(tables, dialect, pasted)
    return translate(module, Options(dialect=dialect)).manifest


def _file(name: str, text: str) -> SourceFile:
    return decode(name, storable(text).encode(), "utf_8")

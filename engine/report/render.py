"""Draws a report as JSON, Markdown and one HTML page."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from engine.options import Dialect
from engine.report.model import Report
from engine.report.outcomes import shown, side_by_side
from engine.report.verdicts import REQUIRED_COVERAGE, VERDICTS, counted, listed

_TEMPLATES = Path(__file__).resolve().parents[2] / "templates" / "report"
_MEANINGS = {
    "mismatch": "The Java and the original differ in at least one case.",
    "manual": "Not translated, refused by a check, or not compiling.",
    "source_broken": "The original itself cannot be created or run.",
    "compiled": "Translated and compiled, but not run against the original.",
    "partial": "The cases that ran agree, but are not known to cover the original.",
    "verified": f"Every case agrees, and they cover at least {REQUIRED_COVERAGE:.0%} of the original.",
    "kept": "A trigger. It stays in the database.",
}
_DATABASES = {Dialect.MYSQL: "MySQL", Dialect.POSTGRES: "PostgreSQL"}
# An underscore inside a word, a hyphen inside a line and a full stop not after leading digits mean nothing.
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|^(\d+)([.)])(?= |$)")


def render(report: Report) -> dict[str, str]:
    """The three report files, by name."""
    context = {
        "report": report,
        "database": _DATABASES[report.dialect],
        "meanings": _MEANINGS,
        "ranked": sorted(report.units, key=lambda unit: VERDICTS.index(unit.verdict)),
        "anchors": {unit.id: f"unit-{number}" for number, unit in enumerate(report.units, 1)},
        "cases": sum(len(unit.cases) for unit in report.units),
        "replayed": any(unit.replayed for unit in report.units),
        "agreeing": sum(unit.agreeing for unit in report.units),
    }
    return {
        "report.json": report.model_dump_json(indent=2) + "\n",
        "report.md": _environment(html=False).get_template("report.md").render(context),
        "report.html": _environment(html=True).get_template("report.html").render(context),
    }


@cache
def _environment(html: bool) -> Environment:
    """Both kinds escape every value unless a filter has marked it."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=html,
        finalize=None if html else _markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "counted": counted,
        "listed": listed,
        "shown": shown,
        "side_by_side": side_by_side,
        "percent": _percent,
        "highlighted": _highlighted_lines,
        "fenced": _fenced,
    }
    return environment


def _percent(share: float) -> str:
    """Rounded down, so that only the whole reads as 100%."""
    return f"{int(round(share * 1000, 6)) / 10:g}%"


def _markdown_text(value: object) -> str:
    if isinstance(value, Markup):
        return value
    one_line = re.sub(r"\s*[\r\n]\s*", " ", str(value)).strip()
    return _MARKDOWN_MARKS.sub(lambda mark: f"{mark[1]}\\{mark[2]}" if mark[1] else f"\\{mark[0]}", one_line)


def _fenced(text: str, language: str) -> Markup:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markup(f"{fence}{language}\n{text}\n{fence}")


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)


def _highlighted_lines(text: str, language: str) -> list[Markup]:
    html = highlight(text, _lexer(language), HtmlFormatter(nowrap=True))
    # Blanks and plain names have no colour, and their spans would double the page's size.
    html = re.sub(r'<span class="(?:w|n|p|o)">([^<]*)</span>', r"\1", html)
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]

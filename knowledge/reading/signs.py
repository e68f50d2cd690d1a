"""What gives away a heading or code where the file does not mark it."""

import re

FIXED_WIDTH = re.compile(r"courier|consol|mono(?!type)|nimbusmon|menlo|monaco|code|cmtt", re.IGNORECASE)
_NUMERAL = "[0-9一二三四五六七八九十百]+"
_NUMBERINGS = (
    (re.compile(rf"第{_NUMERAL}(章|部分)|(?i:chapter|part) [0-9]+\b"), 1),
    (re.compile(rf"第{_NUMERAL}节|[一二三四五六七八九十]+、"), 2),
    (re.compile(r"[（(][一二三四五六七八九十]+[）)]"), 3),
)
_DOTTED = re.compile(r"([0-9]{1,2}(?:\.[0-9]{1,2})*)[.、]?\s+[^\W\d]")
_LONGEST_HEADING = 60


def numbered_level(line: str, *, stands_alone: bool) -> int:
    """0 for a line that is no heading. `1. Names` among other lines is an item of a list."""
    line = line.strip()
    if len(line) > _LONGEST_HEADING or "\n" in line or line.endswith(tuple("。；，：.;,:")):
        return 0
    if (dotted := _DOTTED.match(line)) and (stands_alone or "." in dotted[1]):
        return 4 + dotted[1].count(".")
    return next((level for numbering, level in _NUMBERINGS if numbering.match(line)), 0)

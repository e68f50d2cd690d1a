"""Whether a value could be one more of those that the original gave in one cell, run after run."""

import os
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from enum import IntEnum

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
# Without dashes a UUID is known by its version and variant. UUID_TO_BIN(u, 1) moves the version to the front.
_PACKED_UUIDS = [
    re.compile(rf"\w*{start}[{variants}][{digits}]{{15}}")
    for digits, variants in (("0-9a-f", "89ab"), ("0-9A-F", "89AB"))
    for start in (f"[{digits}]{{12}}[147][{digits}]{{3}}", f"[147][{digits}]{{15}}")
]
_CLOCK = r"\d+:\d\d:\d\d(?:\.\d+)?"
_MOMENT = re.compile(rf"[1-9]\d{{3}}-[01]\d-[0-3]\d(?:[ T]{_CLOCK})?")
_TIME = re.compile(_CLOCK)
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![^\W_])")
_PIECE = re.compile("|".join([UUID.pattern, _MOMENT.pattern, _CLOCK, _NUMBER.pattern, r"[^\W_]+", "."]), re.I | re.S)
_FINE_FRACTION = re.compile(r"\.\d{3}0*[1-9]")
# Moments that lie further apart were not read from the clock.
_LONGEST_WINDOW = timedelta(hours=1)


class Leeway(IntEnum):
    """When a number or time may lie outside those that the original gave. Each includes the ones before."""

    NONE = 0
    # A number that neither rises nor falls from run to run.
    CLOCK = 1
    # A time that is drawn or measured.
    CHANCE = 2
    # Any number: each server counts its own connections and transactions.
    COUNTERS = 3


def is_alike(samples: Sequence[str | None], value: str | None, leeway: Leeway) -> bool:
    """The first sample was taken before `value` and the others after."""
    if value in samples:
        return True
    texts = [sample for sample in samples if sample is not None]
    if value is None or len(set(samples)) == 1:
        return False
    pieces, own = [_PIECE.findall(text) for text in texts], _PIECE.findall(value)
    if len(set(map(len, pieces))) > 1:
        return _has_form(texts, value)
    columns = zip(*pieces, strict=True)
    return len(own) == len(pieces[0]) and all(
        _is_alike_piece(column, piece, leeway) for column, piece in zip(columns, own, strict=True)
    )


def _is_alike_piece(samples: Sequence[str], piece: str, leeway: Leeway) -> bool:
    def all_are(pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, samples))

    if piece in samples or len(set(samples)) == 1:
        return piece in samples
    if all_are(UUID):
        return bool(UUID.fullmatch(piece))
    if len({sample[:-32] for sample in samples}) == 1 and (layouts := list(filter(all_are, _PACKED_UUIDS))):
        # MySQL's UUIDs start with the time, so those of one moment start alike by chance.
        return any(layout.fullmatch(piece) for layout in layouts) and piece[:-32] == samples[0][:-32]
    if all_are(_MOMENT) or all_are(_TIME):
        if _outline(piece) not in map(_outline, samples):
            return False
        if all(map(_FINE_FRACTION.search, samples)) and "." not in piece:
            return False
        return min(samples) <= piece <= max(samples) or (leeway >= Leeway.CHANCE and _are_scattered(samples))
    if all_are(_NUMBER):
        return bool(_NUMBER.fullmatch(piece)) and _is_alike_number(samples, piece, leeway)
    return _has_form(samples, piece)


def _outline(time: str) -> str:
    return re.sub(r"\d", "0", time.partition(".")[0])


def _are_scattered(times: Sequence[str]) -> bool:
    """A time of day may also be a duration."""
    try:
        return datetime.fromisoformat(max(times)) - datetime.fromisoformat(min(times)) > _LONGEST_WINDOW
    except ValueError:
        return True


def _is_alike_number(samples: Sequence[str], piece: str, leeway: Leeway) -> bool:
    if "." in piece and not any("." in sample for sample in samples):
        return False
    numbers = list(map(Decimal, samples))
    follows_the_clock = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    is_free = leeway >= (Leeway.COUNTERS if follows_the_clock else Leeway.CLOCK)
    return is_free or min(numbers) <= Decimal(piece) <= max(numbers)


def _has_form(samples: Sequence[str], text: str) -> bool:
    """It starts as they all do, and goes on in digits, or else for as long, if they all do."""
    start = os.path.commonprefix(list(samples)).rstrip("0123456789")  # noqa: RUF071 (these are no paths)
    if not text.startswith(start):
        return False
    if all(sample[len(start) :].isdigit() for sample in samples):
        return text[len(start) :].isdigit()
    return len(set(map(len, samples))) > 1 or len(text) == len(samples[0])

"""Small, whole samples of the user's seed rows."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random
from typing import Any

from engine.proof.cases import Rows
from engine.proof.data.layout import Layout, Link, Row, Shape
from engine.proof.data.scalars import NUMBERS, Unfit, written
from engine.sql.types import Kind, SqlType

_MOST_ROWS = 60


class Seeds:
    def __init__(self, layout: Layout, rows: Rows) -> None:
        self._layout = layout
        self._rows: dict[Shape, list[Row]] = {}
        self._indexes: dict[tuple[Shape, tuple[str, ...]], dict[tuple[Any, ...] | None, list[Row]]] = {}
        for name, own in rows.items():
            # A partition's rows are listed under its table too.
            if (shape := layout.find(name)) and layout.catalog.fold(shape.name) == layout.catalog.fold(name):
                self._rows[shape] = [_typed(shape, row) for row in own]

    def sample(self, tables: Iterable[str], rng: Random) -> Rows:
        taken: dict[int, tuple[Shape, Row]] = {}
        shapes = [shape for name in sorted(tables) if (shape := self._layout.find(name)) and self._rows.get(shape)]
        for shape in sorted(shapes, key=lambda shape: len(shape.links)):
            rows = self._rows[shape]
            # Children of the rows taken so far, so that joins find something.
            related = [row for link in shape.links for row in self._children(shape, link, taken.values())]
            for row in (*rng.sample(related, min(len(related), 3)), *rng.sample(rows, min(len(rows), 2))):
                needed = self._with_parents(shape, row)
                if needed and len(taken | needed) <= _MOST_ROWS:
                    taken |= needed
        present = dict.fromkeys(shape for shape, _ in taken.values())
        return {shape.name: [dict(row) for row in self._rows[shape] if id(row) in taken] for shape in present}

    def _children(self, shape: Shape, link: Link, taken: Iterable[tuple[Shape, Row]]) -> list[Row]:
        keys = (own.identity(row, link.references) for own, row in taken if own is link.parent)
        return [child for key in keys if key for child in self._index(shape, link.columns).get(key, ())]

    def _index(self, shape: Shape, columns: tuple[str, ...]) -> dict[tuple[Any, ...] | None, list[Row]]:
        if (shape, columns) not in self._indexes:
            index = self._indexes[shape, columns] = {}
            for row in self._rows.get(shape, ()):
                index.setdefault(shape.identity(row, columns), []).append(row)
        return self._indexes[shape, columns]

    def _with_parents(self, shape: Shape, row: Row) -> dict[int, tuple[Shape, Row]] | None:
        """None if a parent is not among the seed rows."""
        needed, waiting = {id(row): (shape, row)}, [(shape, row)]
        for child, own in waiting:
            for link in child.links:
                if key := child.identity(own, link.columns):
                    parents = self._index(link.parent, link.references).get(key)
                    if not parents:
                        return None
                    if id(parents[0]) not in needed:
                        needed[id(parents[0])] = link.parent, parents[0]
                        waiting.append((link.parent, parents[0]))
        return needed


def _typed(shape: Shape, row: Row) -> Row:
    columns = ((shape.layout.catalog.column(shape.table, name), value) for name, value in row.items())
    return {column.name: _value(value, column.type) for column, value in columns if column and not column.generated}


def _value(value: Any, type_: SqlType) -> Any:
    """An outcome gives every value as text."""
    if type_.kind in (*NUMBERS, Kind.BOOLEAN, Kind.ARRAY) and type_.kind not in (Kind.REAL, Kind.DOUBLE):
        with suppress(Unfit):
            return written(value, type_)
    return value

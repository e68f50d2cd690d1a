"""Writes what an older part adds to the merged files."""

from collections.abc import Set
from pathlib import PurePosixPath

from engine.merging import xml_text
from engine.merging.class_text import class_text, with_sorted_imports
from engine.merging.project import Project
from engine.merging.symbols import Names, Symbol, Symbols, renamed


def written(newer: Project, older: Symbols, added: Set[Symbol], names: Names) -> dict[str, str]:
    """The files that are new or have grown. `added` are the symbols that the newer parts lack."""
    files = {}
    for owner in sorted({symbol.owner for symbol in added}):
        target = renamed(Symbol(owner), names)
        file, type_ = older.project.types[owner]
        if owner in older.project.divided:
            text = class_text(older, owner, names, added)
            if target.owner in newer.types:
                joined = class_text(Symbols(newer), target.owner, {})
                joined.add(text)
                text = joined
            files[_beside(file.path, target.name)] = text.text()
        elif PurePosixPath(file.path).stem == type_.name:
            files[_beside(file.path, target.name)] = with_sorted_imports(older.text(file.path, names))
        if owner in older.project.xml:
            files |= _mapper_file(newer, older, owner, added, names)
    return files


def _mapper_file(newer: Project, older: Symbols, owner: str, added: Set[Symbol], names: Names) -> dict[str, str]:
    path, target = older.project.xml[owner].path, renamed(Symbol(owner), names)
    blocks = older.blocks[owner]
    body = "".join(older.text(path, names, block.lead, block.end) for symbol, block in blocks if symbol in added)
    if joined := newer.xml.get(target.owner):
        text = newer.files[joined.path]
        end = xml_text.closing(text)
        if text[end:].startswith("</"):
            return {joined.path: f"{text[:end].rstrip()}{body}\n{text[end:]}"}
    start, end = (blocks[0][1].lead, blocks[-1][1].end) if blocks else (0, 0)
    text = older.text(path, names, 0, start) + body + older.text(path, names, end)
    return {joined.path if joined else _beside(path, target.name): text}


def _beside(path: str, stem: str) -> str:
    return str(PurePosixPath(path).with_stem(stem))

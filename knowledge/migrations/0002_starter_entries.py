"""Stores the starter entries. They get their vectors at the first search, so that this downloads nothing."""

import tomllib
from pathlib import Path
from typing import Any

from django.db import migrations

from knowledge.terms import index_terms


def add_starters(apps: Any, _editor: Any) -> None:
    for fields in tomllib.loads(Path(__file__).with_name("starter.toml").read_text("utf-8"))["entry"]:
        head = "; ".join([fields["title"], fields["category"], fields["sql_type"], fields["scenario"], *fields["tags"]])
        terms = index_terms(head, fields["content"])
        apps.get_model("knowledge", "Entry").objects.create(
            **fields, terms=terms, term_count=len(terms), is_starter=True
        )


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0001_initial")]

    operations = [migrations.RunPython(add_starters, migrations.RunPython.noop)]

"""The changes that can be made to a business module."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from core.text import storable
from engine.options import Options
from engine.sql.catalog import Catalog, Table
from modules.models import BusinessModule, ModuleTable


def register_module(code: str, options: Options) -> BusinessModule:
    """Create the module with this code, or bring it up to date."""
    fields = {
        "name": options.module,
        "base_package": options.package,
        "source_db": options.dialect,
        "target_stack": options.stack,
    }
    return BusinessModule.objects.update_or_create(code=code, defaults=storable(fields))[0]


@transaction.atomic
def replace_tables(module: BusinessModule, catalog: Catalog) -> None:
    # Two tasks of one module may get here together.
    BusinessModule.objects.select_for_update().get(pk=module.pk)
    module.tables.all().delete()
    ModuleTable.objects.bulk_create(
        ModuleTable(
            module=module,
            schema_name=storable(table.schema),
            name=storable(table.name),
            raw_ddl=storable(table.span.text),
            parsed_schema=storable(_parsed_schema(table)),
        )
        for table in catalog.tables.values()
        if table.kind != "temporary"
    )


def _parsed_schema(table: Table) -> dict[str, Any]:
    return {
        "kind": table.kind,
        "comment": table.comment,
        "columns": [
            {**vars(column), "type": str(column.type), "collation": column.type.collation} for column in table.columns
        ],
        "primary_key": table.primary_key,
        "unique_keys": table.unique_keys,
        "foreign_keys": [asdict(key) for key in table.foreign_keys],
        "checks": [asdict(check) for check in table.checks],
    }

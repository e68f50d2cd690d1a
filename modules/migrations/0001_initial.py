import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="BusinessModule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.SlugField(max_length=100, unique=True)),
                ("name", models.TextField()),
                ("base_package", models.TextField()),
                (
                    "source_db",
                    models.CharField(choices=[("mysql", "MySQL"), ("postgres", "PostgreSQL")], max_length=20),
                ),
                ("target_stack", models.CharField(choices=[("mybatis", "MyBatis")], default="mybatis", max_length=20)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="ModuleTable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("schema_name", models.TextField(blank=True)),
                ("name", models.TextField()),
                ("raw_ddl", models.TextField()),
                ("parsed_schema", models.JSONField()),
                (
                    "module",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tables", to="modules.businessmodule"
                    ),
                ),
            ],
            options={
                "ordering": ("schema_name", "name"),
                "constraints": [
                    models.UniqueConstraint(fields=("module", "schema_name", "name"), name="one_table_per_name")
                ],
            },
        ),
    ]

from django.db import models


class BusinessModule(models.Model):
    """Tables and routines that are migrated into one Java project."""

    class SourceDatabase(models.TextChoices):
        MYSQL = "mysql", "MySQL"
        POSTGRES = "postgres", "PostgreSQL"

    class TargetStack(models.TextChoices):
        MYBATIS = "mybatis", "MyBatis"

    code = models.SlugField(max_length=100, unique=True)
    name = models.TextField()
    base_package = models.TextField()
    source_db = models.CharField(max_length=20, choices=SourceDatabase)
    target_stack = models.CharField(max_length=20, choices=TargetStack, default=TargetStack.MYBATIS)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.code


class ModuleTable(models.Model):
    module = models.ForeignKey(BusinessModule, models.CASCADE, related_name="tables")
    schema_name = models.TextField(blank=True)
    name = models.TextField()
    raw_ddl = models.TextField()
    parsed_schema = models.JSONField()

    class Meta:
        ordering = ("schema_name", "name")
        constraints = (models.UniqueConstraint(fields=("module", "schema_name", "name"), name="one_table_per_name"),)

    def __str__(self) -> str:
        return f"{self.schema_name}.{self.name}" if self.schema_name else self.name

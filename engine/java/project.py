"""The files of a Maven project that do not come from the source: its build, settings and README."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from engine.options import Dialect, Options


@dataclass(frozen=True)
class _Server:
    title: str
    # With `{}` for the database's name.
    url: str
    # Spring Boot manages the version.
    driver: tuple[str, str]


@dataclass(frozen=True)
class _Boot:
    """A version of Spring Boot, with those of the MyBatis and MyBatis-Plus starters that go with it."""

    version: str
    starter: str
    plus_starter: str


# The first is the default, and the one that the proof runs on.
_BOOTS = (_Boot("3.5.16", "3.0.5", "3.5.18"), _Boot("4.2.0", "4.1.0", "3.5.16"))
# Maven 3.8's own choices know neither Java 17 nor JUnit 5.
_PLUGINS = {"clean": "3.4.1", "resources": "3.3.1", "compiler": "3.14.1", "surefire": "3.5.6", "jar": "3.4.2"}
_SERVERS = {
    Dialect.MYSQL: _Server("MySQL", "mysql://localhost:3306/{}", ("com.mysql", "mysql-connector-j")),
    Dialect.POSTGRES: _Server("PostgreSQL", "postgresql://localhost:5432/{}", ("org.postgresql", "postgresql")),
    Dialect.ORACLE: _Server("Oracle", "oracle:thin:@//localhost:1521/{}", ("com.oracle.database.jdbc", "ojdbc11")),
    Dialect.TSQL: _Server(
        "SQL Server", "sqlserver://localhost:1433;databaseName={}", ("com.microsoft.sqlserver", "mssql-jdbc")
    ),
}
_MYSQL_NUMBERS = {
    "tinyInt1isBit=false": "`TINYINT(1)` stays a number, so that a status of 2 is not read as true.",
    "yearIsDateType=false": "`YEAR` stays a number.",
}
# It only saves round trips, so projects with and without it mean the same.
FEWER_ROUND_TRIPS = "useLocalSessionState=true"
_MYSQL_SPEED = {FEWER_ROUND_TRIPS: "The driver does not ask the server before each write whether it is read-only."}
_POSTGRES_TEXT = {
    "prepareThreshold=0": "A value such as a `timetz` or a `point` reads the same however often a query has run."
}
# What the generated code needs of its connection, and why, where it runs on the source's kind of database.
JDBC_FLAGS = {
    Dialect.MYSQL: {
        "useAffectedRows=true": "Row counts are rows changed, as `ROW_COUNT()` gave them, and not rows matched.",
        **_MYSQL_NUMBERS,
        **_MYSQL_SPEED,
    },
    Dialect.POSTGRES: _POSTGRES_TEXT,
    Dialect.ORACLE: {},
    Dialect.TSQL: {"sendTimeAsDatetime=false": "A `time` value is sent as one, and can be compared with a column."},
}
_RETARGETED_FLAGS = {
    Dialect.MYSQL: {
        "allowMultiQueries=true": "What `RETURNING` gave is read by a second statement, sent with the first.",
        "connectionCollation=utf8mb4_0900_bin": "Letter case and accents count when two texts are compared.",
        "connectionTimeZone=UTC": "A `timestamptz` is kept as a `DATETIME` in UTC.",
        "forceConnectionTimeZoneToSession=true": "`NOW()` is in UTC too.",
        "sessionVariables=group_concat_max_len=1073741824": "What `string_agg` gave is not cut short.",
        **_MYSQL_SPEED,
    },
    Dialect.POSTGRES: {
        "autosave=always": "A failed statement undoes only itself, as it did, and leaves the transaction usable.",
        "cleanupSavepoints=true": "The savepoints behind that are released, so that a long transaction can go on.",
        **_POSTGRES_TEXT,
    },
}

_TEMPLATES = Environment(
    loader=PackageLoader("engine.java", "project_template"),
    autoescape=select_autoescape(["xml.jinja"]),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def jdbc_flags(options: Options) -> dict[str, str]:
    """Each `name=value` that the connection needs, with why. The README lists them, and the proof connects so."""
    return (JDBC_FLAGS if options.database is options.dialect else _RETARGETED_FLAGS)[options.database]


def title_of(dialect: Dialect) -> str:
    return _SERVERS[dialect].title


def project_files(options: Options, *, takes_marks_back: bool = False) -> dict[str, str]:
    """`takes_marks_back` if a handler undoes Spring's mark for rollback, which not every host allows."""
    paths = {
        "pom.xml": "pom.xml",
        "README.md": "README.md",
        "gitignore": ".gitignore",
        "application.properties": "src/main/resources/application.properties",
        "Application.java": f"src/main/java/{options.package.replace('.', '/')}/Application.java",
    }
    values = {
        "module": options.module,
        "package": options.package,
        "style": options.style,
        "plus": options.is_plus,
        "artifact": _maven_name(options.package.rpartition(".")[2]),
        "group": ".".join(map(_maven_name, options.package.split("."))),
        "source": title_of(options.dialect),
        "server": _SERVERS[options.database],
        "retargeted": options.database is not options.dialect,
        "mysql": options.database is Dialect.MYSQL,
        "postgres": options.database is Dialect.POSTGRES,
        "flags": jdbc_flags(options),
        "takes_marks_back": takes_marks_back,
        "boots": _BOOTS,
        "plugins": _PLUGINS,
    }
    return {path: _TEMPLATES.get_template(f"{name}.jinja").render(values) for name, path in paths.items()}


def database_of(files: Mapping[str, str]) -> Dialect | None:
    """The one whose driver a project's pom names, if it names just one."""
    pom = files.get("pom.xml", "")
    named = [each for each, server in _SERVERS.items() if f"<artifactId>{server.driver[1]}</artifactId>" in pom]
    return named[0] if len(named) == 1 else None


def uses_plus(files: Mapping[str, str]) -> bool:
    """As under Maven, a project has MyBatis-Plus only if its pom asks for it."""
    return "<artifactId>mybatis-plus" in files.get("pom.xml", "")


def _maven_name(part: str) -> str:
    """Java takes any letter in a package's name, and Maven only ASCII."""
    return re.sub(r"\W", "", part, flags=re.ASCII) or "migrated"

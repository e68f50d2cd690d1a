"""Projects on real MyBatis-Plus: against their originals, merged, and before the containment gate."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from engine.errors import InputError
from engine.gates.review import review
from engine.merging.merge import Part, merge_projects
from engine.options import Dialect, Options, Stack
from engine.proof.cases import Case
from engine.translate import translate
from tests.loose.support import module_of, sample
from tests.loose.test_replay import results_of
from tests.merging.parts import BANK
from tests.plus.support import JAVA, OPTIONS
from tests.proof.replay import replay
from tests.proof.test_containment import refusals_by_line
from tests.translate.harness import read_folder
from tests.warm import warm_jvm

FIND = "-- name: find\nSELECT id, title FROM orders WHERE userId = ? ORDER BY id;\n"
MAPPER = JAVA + "mapper/OrdersMapper.java"


@pytest.fixture(scope="module")
def jvm():
    with warm_jvm() as started:
        yield started


def on_plus(module):
    return translate(module, Options(dialect=module.dialect, package="bank", stack=Stack.MYBATIS_PLUS))


def part_of(label, statements, options=OPTIONS):
    translation = translate(module_of(statements), options)
    return Part(label, "bank", translation.manifest, translation.files)


def test_statements_on_postgres(jvm, postgres_server):
    module = module_of(sample("postgres", "statements.sql"), Dialect.POSTGRES)
    calls = json.loads(sample("postgres", "cases.json"), parse_float=Decimal)
    translation = on_plus(module)
    assert "Wrappers." in "".join(translation.files.values())
    results_of(module, translation, calls, jvm, postgres_server)


def test_routines_on_mysql(jvm, mysql_server):
    module, cases, _ = read_folder(BANK / "mysql-accounts", Dialect.MYSQL)
    translation = on_plus(module)
    assert all(word in "".join(translation.files.values()) for word in ("Wrappers.", "CommandDTO"))
    proof = replay(module, translation.manifest, translation.files, cases, jvm, server=mysql_server)
    assert [case.agrees for unit in proof.units.values() for case in unit.cases] == [True] * len(cases)


def test_parts_share_a_mapper_whether_or_not_each_uses_its_entity(jvm, mysql_server):
    statements = [
        FIND,
        "-- name: retitle\nUPDATE orders SET title = ? WHERE id = ?;\n",
        "-- name: among\nSELECT id, title FROM orders WHERE id IN (#{ids}) ORDER BY id;\n",
    ]
    merged = merge_projects([part_of(f"Task {n}", each) for n, each in enumerate(statements)])
    module = module_of("".join(statements))
    assert [path for path in merged.files if path.endswith("Mapper.java")] == [MAPPER]
    assert review(module, merged.manifest, merged.files).passed
    calls = [("find", {"userId": 1}), ("retitle", {"title": "纸", "id": 1}), ("among", {"ids": [1, 3]})]
    results_of(module, merged, calls, jvm, mysql_server)


def test_two_stacks_are_not_merged():
    plain = part_of("Old", FIND, OPTIONS.model_copy(update={"stack": Stack.MYBATIS}))
    with pytest.raises(InputError, match="Some projects are for MyBatis and some for MyBatis-Plus"):
        merge_projects([plain, part_of("New", FIND)])


def test_a_plain_project_cannot_use_it(jvm):
    files = part_of("", FIND).files
    errors = jvm.compile({**files, "pom.xml": files["pom.xml"].replace("mybatis-plus", "mybatis")}).errors
    assert any("com.baomidou" in each.message and "does not exist" in each.message for each in errors)


HEAD = """package bank.service; import bank.mapper.*; import bank.model.entity.*;
import com.baomidou.mybatisplus.annotation.*; import com.baomidou.mybatisplus.core.mapper.*;
import com.baomidou.mybatisplus.core.toolkit.*; import com.baomidou.mybatisplus.core.toolkit.support.*;
class Probe extends com.baomidou.mybatisplus.spring.service.impl.ServiceImpl<OrdersMapper, OrdersEntity> {
long fine() { return lambdaQuery().eq(OrdersEntity::getId, 1).or(w -> w.isNull(OrdersEntity::getTitle)).count(); }
"""
REFUSED = [
    ("no name", '@TableName("${1 + 1}") static class Named {}'),
    ("no name", '@TableField(value = "a", update = "%s + #{b}") String a;'),
    ("TableLogic", "@TableLogic Integer gone;"),
    ("no class of the project", "interface Files extends BaseMapper<java.io.File> {}"),
    ("no class of the project", "interface Any<T> extends BaseMapper<T> {}"),
    ("SFunction", "abstract static class Column implements SFunction<OrdersEntity, Object> {}"),
    ("getSqlSessionFactory", "Object session() { return getSqlSessionFactory(); }"),
    ("Db", "void anywhere() { com.baomidou.mybatisplus.extension.toolkit.Db.count(OrdersEntity.class); }"),
    ("ClassUtils", 'void load() { ClassUtils.toClassConfident("probe"); }'),
    ("File", "SFunction<java.io.File, Object> name() { return java.io.File::getName; }"),
    ("getEntityClass", "Object type() { return Wrappers.query().getEntityClass(); }"),
]


def test_the_containment_gate_lets_only_wrappers_through(jvm):
    path, probes = JAVA + "service/Probe.java", dict(enumerate(REFUSED, HEAD.count("\n") + 1))
    source = HEAD + "".join(f"{code}\n" for _, code in REFUSED) + "}"
    found = refusals_by_line(jvm, {**part_of("", FIND).files, path: source}, path)
    assert {code: found.get(line) for line, (what, code) in probes.items() if what not in found.get(line, "")} == {}
    # javac repeats a method reference in a method of its own, which has the class's line.
    assert found.keys() == {*probes, HEAD.count("\n") - 1}


def test_a_wrappers_text_cannot_name_a_class(jvm, mysql_server):
    part = part_of("", FIND)
    text = part.files[MAPPER].replace(".orderByAsc", '.apply("id = #{ew,javaType=java.io.File}").orderByAsc')
    part = replace(part, files={**part.files, MAPPER: text})
    cases = [Case(name="any", routine="find", args={"userId": 1})]
    proof = replay(module_of(FIND), part.manifest, part.files, cases, jvm, server=mysql_server)
    assert "a wrapper's text holds a placeholder of its own" in proof.units["find"].cases[0].java["exception"]

"""A small module and its Java, written by hand so that tests can break one thing at a time."""

from dataclasses import dataclass

from engine.options import Dialect
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translation import Binding, ExpressionCounts, Manifest, Unit

SERVICE = "src/main/java/bank/service/BankService.java"
MAPPER = "src/main/java/bank/mapper/BankMapper.java"
XML = "src/main/resources/bank/mapper/BankMapper.xml"
DOCTYPE = '<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">'
PAY_SQL = "UPDATE account SET balance = balance - #{amount}"
PAY_JAVA = "mapper.debit(amount);"

SCRIPTS = {
    Dialect.MYSQL: """CREATE TABLE account (balance INT);
DELIMITER //
CREATE FUNCTION fee(amount INT) RETURNS INT RETURN amount DIV 100//
CREATE FUNCTION tax(amount INT) RETURNS INT RETURN amount DIV 5//
CREATE PROCEDURE pay(amount INT) UPDATE account SET balance = balance - amount//
CREATE PROCEDURE total_fees() SELECT SUM(fee(balance)) FROM account//
CREATE PROCEDURE month_end() CALL total_fees()//
CREATE TRIGGER floor_balance BEFORE UPDATE ON account FOR EACH ROW SET NEW.balance = GREATEST(NEW.balance, 0)//
""",
    Dialect.POSTGRES: """CREATE TABLE account (balance int);
CREATE FUNCTION fee(amount int) RETURNS int RETURN amount / 100;
CREATE FUNCTION tax(amount int) RETURNS int RETURN amount / 5;
CREATE PROCEDURE pay(amount int) LANGUAGE sql AS $$ UPDATE account SET balance = balance - amount $$;
CREATE FUNCTION total_fees() RETURNS bigint RETURN (SELECT sum(fee(balance)) FROM account);
CREATE FUNCTION month_end() RETURNS bigint RETURN total_fees();
""",
}
FILES = {
    "pom.xml": "<project><version>${revision}</version></project>\n",
    SERVICE: """package bank.service;

import bank.mapper.BankMapper;

public class BankService {
    private final BankMapper mapper;

    public BankService(BankMapper mapper) {
        this.mapper = mapper;
    }

    public int fee(int amount) {
        return amount / 100;
    }

    public int tax(int amount) {
        return amount / 5;
    }

    public void pay(int amount) {
        mapper.debit(amount);
    }

    public long totalFees() {
        return sum();
    }

    private long sum() {
        return mapper.sumFees();
    }

    public long monthEnd() {
        return totalFees();
    }
}
""",
    MAPPER: """package bank.mapper;

public interface BankMapper {
    int debit(int amount);

    long sumFees();
}
""",
    XML: f"""<?xml version="1.0" encoding="UTF-8"?>
{DOCTYPE}
<mapper namespace="bank.mapper.BankMapper">
  <update id="debit">
    {PAY_SQL}
  </update>
  <select id="sumFees" resultType="long">
    SELECT SUM(fee(balance)) FROM account
  </select>
</mapper>
""",
}
_TRANSLATED = {
    "fee": ("fee", {"expressions": ExpressionCounts(java=2, database=1)}),
    "tax": ("tax", {}),
    "pay": ("pay", {"statements": ["bank.mapper.BankMapper.debit"], "features": ["branch", "write", "transaction"]}),
    "total_fees": ("totalFees", {"statements": ["bank.mapper.BankMapper.sumFees"], "depends_on": ["fee"]}),
    "month_end": ("monthEnd", {"calls": ["total_fees"]}),
}


@dataclass
class Project:
    module: object
    manifest: Manifest
    files: dict[str, str]

    def edit(self, path, old, new):
        assert old in self.files[path]
        self.files[path] = self.files[path].replace(old, new, 1)
        return self

    def unit(self, unit_id):
        return next(unit for unit in self.manifest.units if unit.id == unit_id)


def project(dialect=Dialect.MYSQL, more_script=""):
    module = read_module([SourceFile("bank.sql", SCRIPTS[dialect] + more_script)], dialect)
    units = []
    for routine in module.routines:
        span = routine.statement.span
        where = {"file": span.file.name, "line": span.line, "end_line": span.end_line, "source": span.text}
        unit = Unit(id=routine.id, name=routine.name, kind=routine.kind, **where)
        if routine.name in _TRANSLATED:
            method, fields = _TRANSLATED[routine.name]
            binding = Binding(java_class="bank.service.BankService", method=method, parameters=[])
            unit = unit.model_copy(update={"binding": binding, **fields}).model_copy(deep=True)
        elif routine.kind != "trigger":
            unit.reason = f"{span}: not translated"
        units.append(unit)
    kept = [routine.id for routine in module.routines if routine.name in ("fee", "floor_balance")]
    return Project(module, Manifest(units=units, kept=kept), dict(FILES))

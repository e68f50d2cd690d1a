"""The tools of a migration."""

from agent.tools.advising import rag_search, rule_match
from agent.tools.checking import compile_java, review_code, verify_behavior
from agent.tools.ending import finish_migration, generate_report, request_human_review
from agent.tools.generating import generate_code, sql_parse
from agent.tools.planning import generate_plan
from agent.tools.repairing import repair_code

MIGRATION_TOOLS = (
    sql_parse,
    rag_search,
    rule_match,
    generate_plan,
    generate_code,
    review_code,
    compile_java,
    verify_behavior,
    repair_code,
    generate_report,
    finish_migration,
    request_human_review,
)

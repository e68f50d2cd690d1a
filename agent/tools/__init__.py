"""The tools of a migration."""

from agent.tools.checking import compile_java, review_code, verify_behavior
from agent.tools.ending import finish_migration, generate_report, request_human_review
from agent.tools.generating import generate_code, generate_plan, sql_parse

MIGRATION_TOOLS = (
    sql_parse,
    generate_plan,
    generate_code,
    review_code,
    compile_java,
    verify_behavior,
    generate_report,
    finish_migration,
    request_human_review,
)

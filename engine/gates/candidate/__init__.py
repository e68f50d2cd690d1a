"""Gates for a project that a model has rewritten, judged against the rule-made one."""

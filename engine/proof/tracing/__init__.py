"""Runs the rule-made Java with probes in it, to see how much of the original a case reaches."""

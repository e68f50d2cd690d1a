"""Mapping rules: a source feature, its Java pattern, and its risk."""

"""Static checks on a generated or edited project."""

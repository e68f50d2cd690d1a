"""JUnit tests that hold the original's recorded answers. docs/junit.md describes what is written."""

from engine.java.junit.export import test_files

__all__ = ["test_files"]

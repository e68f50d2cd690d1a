"""The routes of tasks, and those of a module that make or gather tasks."""

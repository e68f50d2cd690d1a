"""The service's processes, and the command that keeps them running."""

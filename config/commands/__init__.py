"""One module for each command, with a `run(arguments)` that returns the exit status."""

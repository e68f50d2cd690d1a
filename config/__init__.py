"""Settings and the `procport` command."""

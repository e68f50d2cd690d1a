"""From a routine's syntax to typed statements with the same meaning."""

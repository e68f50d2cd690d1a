"""Types and meaning: the typed tree between a routine and its Java."""

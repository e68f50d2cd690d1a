"""Golden tasks, on which a user measures a model."""

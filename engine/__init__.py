"""Scripts in, checked Java out. Knows nothing of Django or of a model."""

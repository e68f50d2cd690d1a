"""Migration tasks: their sources, stages, artifacts and log."""

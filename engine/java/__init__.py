"""Writing the Java project."""

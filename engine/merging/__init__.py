"""Several proved projects as one, by moving text and renaming. Nothing is translated again."""

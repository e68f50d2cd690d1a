"""Finds the cases for a routine, by trying many on its probed Java and keeping those that show something new."""

"""A module's schema as the scripts that users posted. Every change is a rewrite of those scripts."""

"""Each dialect's operators, functions and conversions, declared once."""

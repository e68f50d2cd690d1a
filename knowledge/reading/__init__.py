"""Reads Markdown, text, Word and PDF into one form: a text, and its headings, paragraphs and code."""

"""The house's documents, their chunks, and the search among them."""

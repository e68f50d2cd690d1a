"""Running the original and the Java, and comparing them."""

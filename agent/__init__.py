"""The loop that takes a task through its stages, its tools, and the driver that picks them."""

"""The admin's screens for endpoints, prompts, limits and memory."""

"""What the admin's screens share, and those that only an admin sees."""

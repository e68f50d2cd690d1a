"""What every route of the REST API shares."""

"""Results as titled tables and as JSON."""

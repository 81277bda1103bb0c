"""Why one model scores as it does."""

"""Several models, or several protocols, side by side."""

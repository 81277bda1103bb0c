"""How much two shapes overlap."""

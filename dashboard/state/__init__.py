"""What a visitor is looking at, and what is kept for them."""

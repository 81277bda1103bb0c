"""Seeded problems that are small enough to do by hand, and their printable sheets."""

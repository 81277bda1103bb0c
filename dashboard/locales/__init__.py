"""The catalogues of translations. `python -m dashboard.locales` brings them in step with the source."""

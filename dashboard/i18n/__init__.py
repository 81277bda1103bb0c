"""The catalogues of translations. `python -m dashboard.i18n` brings them in step with the source."""

"""Figures, tables, reports and wording. No Streamlit, so commands and notebooks use them too."""

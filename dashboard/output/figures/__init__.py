"""Results in, Plotly figures out. No Streamlit, so reports and notebooks use them too."""

"""The Streamlit side of the course."""

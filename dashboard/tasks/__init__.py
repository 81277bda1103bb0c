"""Each task's `PAGES`. They import what they draw with only when it is needed, and never Streamlit."""

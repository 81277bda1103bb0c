"""The peer of the live benchmark: Streamlit's own slider and three small Plotly charts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
value = st.slider("Confidence threshold", 0.0, 1.0, 0.25, 0.01)
x = np.linspace(0, 1, 50)
for power, column in enumerate(st.columns(3), start=1):
    figure = go.Figure(
        go.Scatter(x=x, y=value * x**power), {"title": f"confidence {value:.2f}", "height": 360}
    )
    column.plotly_chart(figure, key=f"chart_{power}")

"""The web app: the only part of cfcore that imports Streamlit."""

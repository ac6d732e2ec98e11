"""The handout's lab as one would first write it in Streamlit, to measure CF Lab against."""

from itertools import combinations

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st

movies = [f"M{number}" for number in range(1, 7)]
ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (6, 4)), movies, ["U1", "U2", "U3", "U4"])
unit = ratings.div(np.linalg.norm(ratings, axis=1), axis=0)
similarity = unit @ unit.T

st.title("Item similarity")
st.dataframe(ratings.style.highlight_max(axis=1))
with st.form("answers"):
    typed = {pair: st.text_input(f"sim({pair[0]},{pair[1]})") for pair in combinations(movies, 2)}
    checked = st.form_submit_button("Check")
if checked:
    right = sum(abs(float(text or "nan") - similarity.loc[pair]) <= 0.01 for pair, text in typed.items())
    st.success(f"{right} of {len(typed)} are right.")
st.dataframe(similarity.style.format("{:.2f}").highlight_min(axis=1))
st.plotly_chart(px.imshow(similarity, text_auto=".2f"))

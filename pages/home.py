import streamlit as st

from cfcore.labs.examples import LABS
from cfcore.web import home

home.course_name()
st.title("Learn collaborative filtering by working it by hand", anchor=False)
st.write("Every number is checked at once, however you round. If it is wrong, you find out why.")
home.main_button()
st.subheader("Labs", anchor=False)
home.cards({name: lab.summary for name, lab in LABS.items()})
st.subheader("Explore", anchor=False)
home.cards(
    {
        "pipeline": "Play with the lecture's predictor, stage by stage, and trace any prediction.",
        "real-data": "See the same methods recommend real movies, and where they break.",
        "progress": "See which skills you have mastered, and practise the weakest.",
        "discussion": "Talk over the use of language models in class, and keep a reflection.",
    }
)
home.way_to_studio()

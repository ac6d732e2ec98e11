import streamlit as st

from cfcore.labs.examples import LABS
from cfcore.web import home

open_paths = home.paths_open_to_visitor()
home.course_name()
st.title("Learn collaborative filtering by working it by hand", anchor=False)
st.write("Every number is checked at once, however you round. If it is wrong, you find out why.")
home.main_button(open_paths)
st.subheader("Labs", anchor=False)
home.cards({name: lab.summary for name, lab in LABS.items()}, open_paths)
st.subheader("Explore", anchor=False)
home.cards(
    {
        "pipeline": "Play with the lecture's predictor, stage by stage, and trace any prediction.",
        "real-data": "See the same methods recommend real movies, and where they break.",
        "progress": "See which skills you have mastered, and practise the weakest.",
        "discussion": "Talk over the use of language models in class, and keep a reflection.",
    },
    open_paths,
)
home.way_to_studio(open_paths)

import streamlit as st

from cfcore.labs.examples import LABS
from cfcore.web import home

st.title("Learn collaborative filtering by working it by hand", anchor=False)
st.write(
    "Type the similarities and scores that you work out. Each one is checked at once, "
    "fairly however you round, and a wrong one is told why. Your work is kept as you go."
)
home.main_button()
st.subheader("Labs", anchor=False)
home.cards({name: lab.summary for name, lab in LABS.items()})
st.subheader("Explore", anchor=False)
home.cards(
    {
        "pipeline": "Play with the lecture's predictor, stage by stage, and trace any prediction.",
        "real-data": "See the same methods recommend real films, and where they break.",
        "progress": "See which skills you have mastered, and practise the weakest.",
        "studio": "For TAs: make problems, worksheets and question banks, and mark a section.",
    }
)

import streamlit as st

from cfcore.course.work.progress import progress
from cfcore.labs.examples import LABS
from cfcore.web import sitemap
from cfcore.web.cards import paths_open_to_visitor
from cfcore.web.identity import visitor
from cfcore.web.lab.another import new_problem
from cfcore.web.lab_link import open_in_lab
from cfcore.web.ui import widgets

person = visitor()
standing = progress(person)
with st.container(width=760):
    st.title("Your progress", anchor=False)
    weakest = standing.weakest
    if weakest is None:
        st.write("Check a few answers in any lab, and your strengths and slips will show here.")
        st.page_link(sitemap.page(next(iter(LABS))), label="Start the first lab")
        st.stop()

    if weakest.mastery < 1:
        st.write(f"Your weakest skill is **{weakest.name.lower()}**.")
    else:
        st.write(f"Every first try has been right. Your least practised skill is **{weakest.name.lower()}**.")
    if weakest.lab not in paths_open_to_visitor():
        st.caption("Its lab is closed while an assignment is open.")
    elif st.button("Practise it on a new problem", type="primary"):
        open_in_lab(new_problem(person, weakest.lab))

    st.subheader("Mastery", anchor=False)
    st.caption(
        "How often you are right at the first try without help, with recent answers counting most. "
        "As it grows, new problems ask you for more."
    )
    for skill in standing.skills:
        answers = f"{skill.first_tries} answer{'s' if skill.first_tries > 1 else ''}"
        tries = f"{skill.mastery:.0%}, after {answers}" if skill.first_tries else "not tried yet"
        st.progress(skill.mastery, f"**{skill.name}**: {tries}")

    st.subheader("Mistakes that come back", anchor=False)
    st.caption("These are about the method, so it is worth reading the step again.")
    for mistake in standing.mistakes:
        st.markdown(f"**{mistake.times} times.** {widgets.plain(mistake.question)}")
    if not standing.mistakes:
        st.write("None so far.")

    st.subheader("Slips", anchor=False)
    st.caption(
        "In a slip your method is right, but one number is not. We can find it only if you type your working."
    )
    for words, times in standing.slips:
        st.markdown(f"**{'Once' if times == 1 else f'{times} times'}.** {words}.")
    if not standing.slips:
        st.write("None so far.")

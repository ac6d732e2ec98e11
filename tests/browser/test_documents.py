"""A lecturer writes an exam, a student sits it on a phone, and a TA marks the writing by keyboard."""

from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa
from playwright.sync_api import expect

from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.schema.assignments import assignments as settings
from cfcore.course.database.schema.assignments import standings
from cfcore.course.marks import gradebook, writing
from cfcore.documents.parts import RubricItem
from tests.browser.harness import PHONE, accessibility_faults, settle
from tests.documents.setting import QUIZ
from tests.people import make_person


def test_an_exam_is_written_sat_and_marked(server, open_page):
    instructor, student = make_person("instructor"), make_person(name="Wilhelmina")
    page = open_page(server, instructor)
    page.goto("/manage?id=new")
    page.get_by_text("A document, with your own words").click()
    box = page.get_by_label("The document, in Markdown")
    expect(page.locator(".state")).to_have_text("1 part, 2 points.")
    page.get_by_role("button", name="Choice", exact=True).click()
    expect(page.locator(".state")).to_have_text("2 parts, 3 points.")
    bad = QUIZ.replace("answer = 7654.25", "anser = 7654.25")
    box.fill(bad)
    expect(page.locator(".state")).to_contain_text("Line 33: 'anser' is not a setting")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_test_id("stAlert").filter(has_text="line 33")).to_be_visible()
    expect(box).to_have_value(bad)
    box.fill(QUIZ + "\n<script>alert(1)</script> [x](javascript:alert(1))")
    expect(page.locator(".state")).to_have_text("4 parts, 10 points.")
    expect(page.locator(".preview script, .preview a")).to_have_count(0)
    page.get_by_text("An exam: it can").click()
    page.get_by_label("Time limit (minutes)", exact=True).fill("30")
    page.keyboard.press("Tab")
    settle(page)
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("An exam of 4 parts, 10 points")).to_be_visible()
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.startsWith('cflab:document'))")
    page.get_by_role("button", name="New assignment").click()
    page.get_by_text("A document, with your own words").click()
    expect(page.locator(".state")).to_have_text("1 part, 2 points.")
    (exam,) = assignments.listed()
    page.goto(f"/manage?id={exam.id}")
    box.fill(exam.text + "\nMine.")
    change(settings.update().values(text=exam.text + "\nA colleague's."))
    page.reload()
    expect(box).to_have_value(exam.text + "\nA colleague's.")
    page.get_by_role("button", name="Bring back what I last typed").click()
    expect(box).to_have_value(exam.text + "\nMine.")

    phone = open_page(server, student, viewport=PHONE, has_touch=True)
    phone.goto(f"/assignments?id={exam.id}")
    phone.get_by_role("button", name="Start the exam").tap()
    expect(phone.get_by_role("timer")).to_contain_text("29:")
    phone.locator('[name="sim(Emma,Dune)"]').fill("0.1")
    phone.get_by_role("button", name="Save step 1").tap()
    expect(phone.locator(".step .outcome").first).to_have_text("Saved.")
    phone.get_by_text("Second", exact=True).tap()
    phone.get_by_label("A number, or your working").fill("7654.25")
    expect(phone.locator(".clock")).to_contain_text("All saved")
    assert accessibility_faults(phone) == []
    assert phone.evaluate(
        "(main = document.querySelector('[data-testid=stMain]')).scrollWidth <= main.clientWidth"
    )
    phone.reload()
    expect(phone.get_by_label("Second")).to_be_checked()
    phone.get_by_label("Your answer to question 4").fill("My last words")
    change(standings.update().values(started_at=now() - timedelta(minutes=29, seconds=59)))
    phone.evaluate("dispatchEvent(new Event('focus'))")  # on which the page asks the server for the time
    expect(phone.get_by_role("timer")).to_have_text("Time is up")
    expect(phone.locator(".clock")).to_contain_text("All saved")
    expect(phone.get_by_label("Your answer to question 4")).not_to_be_editable()

    page.goto("/marking")
    expect(page.locator(".script")).to_have_text("My last words")
    assert "Wilhelmina" not in page.content()
    page.keyboard.type("122cSay more")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 of 3", exact=True)).to_be_visible()
    page.get_by_label("Edit: RUBRIC-REASON").press("Enter")
    page.get_by_label("Points", exact=True).fill("1.5")
    writing.save_item(instructor, exam.id, "4", writing.rubric(exam.id, "4")[0], RubricItem(1, "Theirs"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("It is now “+1 Theirs”")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1.5 of 3", exact=True)).to_be_visible()
    assert accessibility_faults(page) == []

    closed = replace(exam, opens_at=now() - timedelta(hours=2), due_at=now() - timedelta(minutes=1))
    change(settings.update().values(assignments.row_of(closed)))
    phone.reload()
    expect(phone.locator('[data-status="correct"]')).to_have_count(2)
    assert gradebook.standing(exam.id, student).points == 4.5
    phone.get_by_role("tab", name="Your mark").tap()
    expect(phone.get_by_text("Comment. Say more")).to_be_visible()


def change(statement: sa.Update):
    with transaction() as connection:
        connection.execute(statement)

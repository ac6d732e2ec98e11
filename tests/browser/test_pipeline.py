import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.sheet.rounding import fixed
from tests.browser.harness import PHONE, accessibility_faults, pick, settle
from tests.people import make_person

FOLDS = ("The least-squares system", "Further back", "The curve as a table", "The arithmetic of all three")


def visit(page):
    page.goto("/pipeline")
    expect(page.get_by_text(FOLDS[-1])).to_be_visible()
    settle(page)


def table(page, name):
    return page.locator(f'table[aria-label="{name}"]')


def cells(page, name, row):
    return table(page, name).locator(f'tbody th[title="{row}"] ~ td')


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
    settle(page)


def select(page, label, option):
    box = page.get_by_role("combobox", name=label, exact=True)
    if box.evaluate("box => box.tagName") == "SELECT":
        box.select_option(label=option)
        return
    pick(box, page.get_by_role("option", name=option, exact=True))


def open_editor(page):
    page.get_by_role("button", name="Edit, paste or upload ratings").click()
    expect(page.get_by_role("button", name="Use these")).to_be_visible()
    settle(page)


def nudge(page, label, key="ArrowRight"):
    page.get_by_role("slider", name=label).press(key)


def spot(page, first, second):
    """Where on the screen the raw picture has these two ratings."""
    picture = page.locator("svg[data-unit]")
    picture.scroll_into_view_if_needed()
    return picture.evaluate(
        """(picture, [first, second]) => {
            const point = new DOMPoint(first * picture.dataset.unit, -second * picture.dataset.unit);
            const { x, y } = point.matrixTransform(picture.getScreenCTM());
            return { x, y };
        }""",
        [first, second],
    )


def shows_errors_of(page, held_out=None, **settings):
    problem = cfcore.example("neighbourhood")
    problem = replace(
        problem, method=replace(problem.method, **settings), held_out=held_out or problem.held_out
    )
    for part in ("train", "test"):
        right = cfcore.solve(problem, [f"baseline_rmse({part})", f"rmse({part})"]).values()
        expect(cells(page, "RMSE", part.capitalize())).to_contain_text([fixed(rmse, 3) for rmse in right])
    settle(page)


def test_the_lectures_example_and_every_control(page):
    visit(page)
    expect(cells(page, "RMSE", "Train")).to_have_text(["1.135", "0.513", "0.314"])
    expect(cells(page, "RMSE", "Test")).to_have_text(["1.282", "0.585", "0.542"])
    expect(cells(page, "Predictions", "U3").nth(3)).to_contain_text("2.35")
    expect(cells(page, "Similarities", "M4")).to_have_text(
        ["−0.97 neighbour", "−0.73 neighbour", "−0.22", "", "0.07"]
    )
    sees(page, "The prediction for U3 and M4 is 2.35")
    assert page.evaluate("window.Plotly") is None  # until a chart comes into view
    for chart in page.locator("[data-figure]").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator("svg").first).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    fetched = page.evaluate("performance.getEntriesByType('resource').map(file => file.name)")
    assert len([name for name in fetched if "plotly" in name.rpartition("/")[2].lower()]) == 1
    assert accessibility_faults(page) == []

    sees(page, "θ = 57°, cosine 0.55")
    sees(page, "θ = 180°, cosine −1.00")
    page.get_by_role("radio", name="3 stars").click()
    sees(page, "θ = 162°, cosine −0.95")
    nudge(page, "User 2 rates A", "End")
    sees(page, "θ = 23°, cosine 0.92")
    page.mouse.click(**spot(page, 1, 5))
    sees(page, "θ = 34°, cosine 0.83")  # B has moved to (1, 5)

    cells(page, "Predictions", "U8").nth(1).click()
    sees(page, "The prediction for U8 and M2 is 3.64")
    select(page, "User", "U1")
    sees(page, "The prediction for U1 and M2 is 3.99")
    select(page, "Show the ranking for", "M2")
    sees(page, "Above the cut-off: M3 (−0.84) and M4 (−0.73)")

    nudge(page, "Neighbours, L")
    shows_errors_of(page, neighbours=3)
    nudge(page, "Try another L", "Home")
    settings = {"neighbours": 1}
    shows_errors_of(page, **settings)
    for option, change in {
        "Signed": {"rank": "signed"},
        "Equal": {"weights": "equal"},
        "Users": {"between": "users"},
    }.items():
        page.get_by_role("radio", name=option).click()
        shows_errors_of(page, **(settings := settings | change))
    nudge(page, "Ridge")
    shows_errors_of(page, **settings, ridge=0.1)
    nudge(page, "Neighbours, L", "End")
    shows_errors_of(page, **(settings := settings | {"ridge": 0.1, "neighbours": 9}))
    page.get_by_role("radio", name="Movies").click()
    shows_errors_of(page, **(settings := settings | {"between": "items"}))

    cells(page, "Ratings", "U1").first.click()
    shows_errors_of(page, (("U1", "M1"), *cfcore.example("neighbourhood").held_out), **settings)
    select(page, "Rating of", "M2")
    page.get_by_role("button", name="Hold out or put back").click()
    sees(page, "28 to train on and 12 held out")
    page.get_by_role("button", name="Hold out a random fifth").click()
    sees(page, "32 to train on and 8 held out")
    page.get_by_role("button", name="Reset", exact=True).click()
    shows_errors_of(page, **settings)

    select(page, "Matrix", "From the lab: Item-item cosine")
    sees(page, "there is no test RMSE")
    select(page, "This movie", "M1")
    settle(page)
    select(page, "Paired with", "M3")
    expect(cells(page, "M1 with M3, and U3's rating of M1", "Similarity").first).to_have_text("0.81")


def test_a_students_own_matrix_is_explained_and_outlasts_another_page(page):
    visit(page)
    open_editor(page)
    box, use = (
        page.get_by_role("textbox", name="Ratings, typed"),
        page.get_by_role("button", name="Use these"),
    )
    box.fill(box.input_value().replace("U1,5,4", "U1,1,4"))
    use.click()
    expect(cells(page, "Ratings", "U1")).to_have_text(["1", "4", "4", "", "(5) held out"])
    settle(page)

    open_editor(page)
    box.fill("User,A,B\nAnn,5,x\nBo,1,2")
    use.click()
    sees(page, "which is not a number")
    expect(cells(page, "Ratings", "U1").first).to_have_text("1")

    odd = "<img src=x> **$b$** :red[c]"
    text = f"Movie,Ann,Bo,Cy,{odd}\nUp,4,4,,\nJaws,1,5,,\n[a](b){odd},,,2,5\nHeat,,,,\n"
    page.get_by_role("radio", name="Upload").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "r.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    sees(page, "4 movies and 4 users")
    use.click()
    for note in ("No training ratings: Heat", "same rating throughout: Up", "are disconnected", "A tie at"):
        sees(page, note)
    sees(page, f"No co-raters: (Up, [a](b){odd})")
    select(page, "User", odd)
    sees(page, f"The prediction for {odd} and Up")
    expect(page.locator(".stMain img")).to_have_count(0)
    expect(page.get_by_text(re.compile(r"\bnan\b", re.IGNORECASE))).to_have_count(0)

    page.get_by_role("radio", name="Equal").click()
    sees(page, "Equal weights ignore")
    page.get_by_role("link", name="Labs").first.click()
    expect(table(page, "Ratings")).to_have_count(0)
    page.go_back()
    expect(cells(page, "Ratings", "Bo")).to_have_text(["4", "5", "", ""])
    expect(page.get_by_role("radio", name="Equal")).to_be_checked()
    page.reload()
    expect(cells(page, "Ratings", "Bo")).to_have_text(["4", "5", "", ""])


def test_on_a_phone_in_the_dark_it_fits_and_is_accessible(server, open_page):
    page = open_page(server, viewport=PHONE, color_scheme="dark", has_touch=True)
    visit(page)
    page.touchscreen.tap(**spot(page, 4, 2))
    sees(page, "θ = 42°, cosine 0.75")  # this tap, and not the one before it
    finger = page.context.new_cdp_session(page)
    for kind, stars in (("touchStart", (2, 5)), ("touchMove", (3, 4.2)), ("touchMove", (4.1, 4.1))):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [spot(page, *stars)]})
    sees(page, "θ = 18°, cosine 0.95")
    arrow = page.locator("[data-unit] [data-movie=b] line")
    assert float(arrow.get_attribute("x2")) == pytest.approx(4.1 * 40, abs=2)  # under the finger
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(arrow).to_have_attribute("x2", "160")

    for fold in FOLDS:
        page.get_by_text(fold).click()
        settle(page)
    sees(page, "30 equations in 15 unknowns")
    sees(page, "Centred: similarity")
    expect(cells(page, "RMSE against L", "L = 2")).to_have_text(["0.314", "0.542"])
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert accessibility_faults(page) == []


def test_a_tab_left_open_stops_when_an_assignment_closes_the_page(server, open_page):
    page = open_page(server, "student")
    visit(page)
    now, hour = datetime.now(UTC), timedelta(hours=1)
    assignments.create(
        make_person("instructor"), Assignment("Quiz", now - hour, now + hour, closes=("pipeline",))
    )
    nudge(page, "Neighbours, L")
    sees(page, "closed while an assignment is open")
    expect(table(page, "Predictions")).to_have_count(0)

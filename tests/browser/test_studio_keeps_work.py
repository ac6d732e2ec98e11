"""Nothing that someone chose, brought or made in the studio is lost on the way."""

import re

from playwright.sync_api import expect

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.work import saved_sets
from cfcore.export.archives import problem_json, read_problems, with_tolerance
from cfcore.export.questions import answer_key
from cfcore.sheet.rounding import written
from tests.browser.harness import PHONE, accessibility_faults, settle

TWINS = b"Movie,Ann,Bo,Cy,Di\nUp,1,5,3,\nJaws,1,5,3,\nHeat,2,4,,1\nAlien,,2,4,5\nBig,3,4,3,4"


def upload(page, label, name, content):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    box.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    expect(page.get_by_role("button", name=f"Remove {name}")).to_be_visible()
    settle(page)


def enter(page, label, text):
    page.get_by_label(label, exact=True).filter(visible=True).and_(page.locator("input")).fill(text)
    page.keyboard.press("Enter")


def downloaded_problems(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Everything").click()
    return read_problems([("set.zip", download.value.path().read_bytes())])


def paper(name, problem):
    """Its numbers lie just inside the key's ranges."""
    key = answer_key(problem).values()
    answers = [f"{s.ranges[-1][1] - 0.001:.4f}" if s.ranges else written(s.value) for s in key]
    return "\n".join(
        map("\t".join, [["Student", "Code", *(s.label for s in key)], [name, problem.code, *answers]])
    )


def test_an_upload_and_its_mend_outlast_the_lab_a_removed_question_and_a_reload(page):
    page.goto("/studio")
    page.get_by_role("radio", name="Your own matrix").click()
    page.get_by_role("radio", name="Upload").click()
    upload(page, "A CSV, TSV or Excel file", "twins.csv", TWINS)
    page.get_by_role("button", name="Find the nearest").click()
    page.get_by_role("button", name="Use it").click()
    changes = page.get_by_role("listitem").filter(has_text="becomes")
    expect(page.get_by_text("Certified, with these changes")).to_be_visible()
    settle(page)
    mend = changes.all_inner_texts()
    page.get_by_role("button", name="Make the worksheet").click()
    (whole,) = downloaded_problems(page)

    page.get_by_role("button", name="Try it in the lab").click()
    page.wait_for_url(f"**/item-cosine?problem={whole.digest}")
    expect(page.get_by_role("button", name="Check step 1")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Using twins.csv")).to_be_visible()
    expect(changes).to_have_text(mend)

    page.get_by_role("button", name=f"Remove {whole.ask[0]}").click()
    expect(page.get_by_role("link", name="Everything")).to_be_hidden()
    page.reload()
    expect(changes).to_have_text(mend)
    page.get_by_role("button", name="Make the worksheet").click()
    (shorter,) = downloaded_problems(page)
    assert (shorter.ratings, shorter.ask) == (whole.ratings, whole.ask[1:])

    page.get_by_role("button", name="Undo the changes").click()
    expect(page.get_by_text("Not certified")).to_be_visible()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_text("Names are optional")).to_be_visible()


def test_making_goes_on_behind_the_preview_and_says_when_it_is_stopped(page):
    page.goto("/studio")
    enter(page, "Problems", "1000")
    page.get_by_role("button", name="Make 1,000 worksheets").click()
    page.get_by_role("radio", name="Key and mistakes").click()
    expect(page.get_by_text("What the student is asked").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"(Drawing|Writing) \d+ of 1,000"))).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_text(re.compile(r"(Drawing|Writing) \d+ of 1,000"))).to_be_visible()
    enter(page, "Problems", "900")
    expect(page.get_by_text("That was stopped")).to_be_visible()
    page.get_by_role("button", name="Make 900 worksheets").click()
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_hidden()

    enter(page, "Problems", "20")
    page.get_by_role("button", name="Make 20 worksheets").click(click_count=8)
    page.get_by_role("radio", name="Worked key").click()
    expect(page.get_by_role("link", name="Print keys")).to_be_visible()
    page.get_by_role("tab", name="Saved sets").click()
    expect(page.get_by_role("radiogroup", name="Your sets").get_by_role("radio")).to_have_count(1)


def test_a_saved_set_is_printed_again_and_marked_at_its_own_tolerance(course_server, open_page):
    ta = course_server.add("ta")
    page = open_page(course_server, ta)
    page.goto("/studio")
    enter(page, "Problems", "3")
    enter(page, "Tolerance", "2")
    expect(page.get_by_text("The tolerance must be from 0 to 1")).to_be_visible()
    enter(page, "Tolerance", "0.05")
    expect(page.get_by_text("The tolerance must be from 0 to 1")).to_be_hidden()
    page.get_by_role("button", name="Make 3 worksheets").click()
    problems = downloaded_problems(page)
    assert [problem.tolerance for problem in problems] == [0.05] * 3
    keys = page.request.get(page.get_by_role("link", name="Print keys").get_attribute("href")).text()
    page.reload()
    expect(page.get_by_role("link", name="Print keys")).to_be_visible()
    page.get_by_role("button", name="Try it in the lab").click()
    expect(page.get_by_text("0.05").filter(visible=True).first).to_be_visible()
    assert problems[0].digest in page.url

    page = open_page(course_server, ta, viewport=PHONE)
    page.goto("/studio")
    page.get_by_role("tab", name="Saved sets").click()
    expect(page.get_by_text(f"3 problems, starting with {problems[0].code}")).to_be_visible()
    page.get_by_role("button", name="Make it again").click()
    again = page.get_by_role("tabpanel", name="Saved sets").get_by_role("link", name="Print keys")
    assert page.request.get(again.get_attribute("href")).text() == keys
    settle(page)
    assert accessibility_faults(page) == []

    page.get_by_role("tab", name="Mark papers").click()
    upload(page, "The answers", "answers.tsv", paper("Filed", problems[1]).encode())
    page.get_by_role("button", name="Mark the papers").click()
    expect(page.get_by_role("row", name="Filed")).to_contain_text("100")
    page.get_by_label("Or paste them").fill(paper("Pasted", problems[2]))
    page.get_by_role("button", name="Mark the papers").click()
    expect(page.get_by_role("row", name="Pasted")).to_contain_text("100")
    page.reload()
    page.get_by_role("tab", name="Mark papers").click()
    expect(page.get_by_label("Or paste them")).to_have_value(paper("Pasted", problems[2]))
    page.get_by_text("The file", exact=True).click()
    page.get_by_role("button", name="Mark the papers").click()
    expect(page.get_by_role("row", name="Filed")).to_be_visible()

    page.get_by_role("tab", name="Saved sets").click()
    page.get_by_text("Delete this set").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text("is saved here")).to_be_visible()
    assert saved_sets.listed(ta.id) == []


def test_a_problem_file_brings_its_tolerance_to_the_lab_and_to_an_assignment(server, open_page):
    page = open_page(server, "ta")
    file = problem_json(with_tolerance(cfcore.example("item-cosine"), 0.05))
    page.goto("/problem")
    upload(page, "A problem file", "lenient.json", file)
    box = page.locator('[name="sim(M1,M3)"]')
    box.fill("0.85")
    box.press("Enter")
    expect(page.locator("[data-status=correct]").filter(has=box)).to_be_visible()

    page.goto("/manage?id=new")
    page.get_by_role("textbox", name="Title").fill("Lenient")
    page.get_by_text("A problem file from the studio").click()
    upload(page, "Problem files", "lenient.json", file)
    expect(page.get_by_role("textbox", name="Tolerance")).to_have_value("0.05")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published.")).to_be_visible()
    assert [assignment.tolerance for assignment in assignments.listed()] == [0.05]

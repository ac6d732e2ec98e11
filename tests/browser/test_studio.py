from playwright.sync_api import expect

import cfcore
from cfcore.export.archives import read_problems
from cfcore.export.papers import worksheets
from cfcore.export.printing import papers_and_keys
from cfcore.export.questions import answer_key
from cfcore.sheet.rounding import written
from tests.browser.harness import PHONE, accessibility_faults, settle
from tests.export.samples import AWKWARD_ITEMS, awkward

TWINS = "Movie,Ann,Bo,Cy,Di\n**Up**,1,5,3,\nJaws,1,5,3,\nHeat,2,4,,1\nAlien,,2,4,5\nBig,3,4,3,4"


def test_a_worksheet_gives_no_answer_and_names_stay_text(browser):
    with browser.new_page() as page:
        worksheet, key = papers_and_keys(worksheets([cfcore.example("item-cosine")]))
        for html, shown in ((worksheet, False), (key, True)):
            page.set_content(html)
            assert page.locator("math mfrac").count()
            assert [value in page.inner_text("body") for value in ("0.81", "0.77", "1.58")] == [shown] * 3
            assert accessibility_faults(page) == []
        for html in papers_and_keys(worksheets([awkward()])):
            page.set_content(html)
            assert not page.locator("img, a, script").count()
            assert all(name in page.text_content("main") for name in AWKWARD_ITEMS)


def test_from_a_printed_set_to_its_marks(course_server, open_page):
    page = open_page(course_server, "ta")
    page.context.add_init_script("print = () => { document.title = 'printing' }")
    page.goto("/studio")
    page.get_by_role("button", name="Make 30 worksheets").click()
    with page.expect_popup() as tab:
        page.get_by_role("link", name="Print worksheets").click()
    expect(tab.value).to_have_title("printing")
    assert tab.value.locator("article").count() == 30
    keys = page.get_by_role("link", name="Print keys").get_attribute("href")
    assert open_page(course_server, "student").request.get(keys).status == 403
    with page.expect_download() as download:
        page.get_by_role("link", name="Everything").click()
    problem = read_problems([("set.zip", download.value.path().read_bytes())])[-1]
    settle(page)
    assert accessibility_faults(page) == []

    page.reload()
    page.get_by_role("tab", name="Mark papers").click()
    key = answer_key(problem).values()
    rows = [
        ["Student", "Code", *(solved.label for solved in key)],
        ["Ada", problem.code, *(written(solved.value) for solved in key)],
    ]
    page.get_by_label("Or paste them").fill("\n".join(map("\t".join, rows)))
    page.get_by_role("button", name="Mark the papers").click()
    expect(page.get_by_text("Marked 1 of 1 papers, with a mean of 100%")).to_be_visible()
    expect(page.get_by_role("row", name="Ada")).to_contain_text(problem.code)
    settle(page)
    assert accessibility_faults(page) == []


def test_a_weak_matrix_is_mended_saved_and_opened_again_on_a_phone(server, open_page):
    page = open_page(server, viewport=PHONE)
    page.goto("/studio")
    page.get_by_role("radio", name="Your own matrix").click()
    page.get_by_label("Ratings, typed or pasted").fill(TWINS)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("5 movies and 4 users")).to_be_visible()
    expect(page.get_by_role("alert").filter(has_text="Not certified")).to_contain_text("more like this")
    others = page.get_by_test_id("stExpander").filter(has_text="The other ")
    others.locator("summary").click()
    expect(others.get_by_role("list")).to_contain_text("**Up**")
    page.get_by_role("button", name="Find the nearest").click()
    page.get_by_role("button", name="Use it").click()
    expect(page.get_by_text("Certified, with these changes")).to_be_visible()
    settle(page)
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Make the worksheet").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Everything").click()

    page.get_by_role("radio", name="Saved files").click()
    expect(page.get_by_text("files that the studio saves")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(download.value.path())
    expect(page.get_by_text("Honest rounding is accepted")).to_be_visible()
    page.get_by_role("button", name="Try it in the lab").click()
    page.wait_for_url("**/item-cosine?problem=*")
    expect(page.get_by_role("button", name="Check step 1")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("radio", name="Saved files")).to_be_checked()

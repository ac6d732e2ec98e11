"""A confused student, on a phone with its keyboard up."""

import re

from playwright.sync_api import expect

import cfcore
from cfcore.course.database import problems
from cfcore.course.database.connections import transaction
from cfcore.explain.needs import needs
from cfcore.families.neighbourhood.predictions import PREDICT
from cfcore.families.neighbourhood.similarities import every_similarity
from cfcore.web.lab.view import View
from tests.browser.harness import accessibility_faults
from tests.browser.lab import answer, box, field

KEYBOARD_UP = {"width": 390, "height": 480}


def is_uncovered(locator):
    return locator.evaluate(
        """(it) => { const { x, y, width, height } = it.getBoundingClientRect();
                     return it.contains(document.elementFromPoint(x + width / 2, y + height / 2)); }"""
    )


def test_a_confused_student_on_a_phone(new_server, open_page):
    server = new_server()
    page = open_page(server, viewport=KEYBOARD_UP, has_touch=True, is_mobile=True)
    page.goto("/neighbourhood")
    box(page, "baseline(U4,M5)").tap()
    needed = page.locator(".reference [data-holds]:visible")
    expect(needed).to_have_count(3)
    assert all(map(is_uncovered, [*needed.all(), box(page, "baseline(U4,M5)")]))

    page.goto("/item-cosine")
    working = "(1*2 + 5*4 + 3*0 + 0*1) / (sqrt(1^2 + 5^2 + 3^2) * sqrt(2^2 + 3^2 + 1^2))"
    typed_in = page.locator('.heat [name="sim(M1,M3)"]')
    typed_in.tap()
    answer(page, "sim(M1,M3)", working, "wrong")
    expect(typed_in).to_have_value(working)
    assert typed_in.evaluate("it => it.clientWidth > 300 && it.scrollHeight <= it.clientHeight + 1")
    assert is_uncovered(typed_in)
    expect(page.locator(".echo mark")).to_have_text(re.compile(r"^3(\^2)?$"))
    lit = page.locator(".reference .source:visible")
    expect(lit).to_have_attribute("data-holds", "rating(U2,M3)")
    assert is_uncovered(lit)

    page.get_by_role("button", name="It is −1").tap()
    expect(page.locator(".option.guessed")).to_contain_text("Your guess")
    assert accessibility_faults(page) == []
    page.goto("/")
    page.get_by_role("link", name=re.compile("Item-item cosine.*0 of 7 right")).tap()
    expect(page.locator(".option.guessed")).to_contain_text("It is −1")

    box(page, "score(M1)").tap()
    page.evaluate(
        """() => new MutationObserver(() => (
                    window.wasCovered ||= !!document.querySelector("[data-testid=stDialog]")))
                    .observe(document.body, { childList: true, subtree: true })"""
    )
    server.kill()
    page.wait_for_function("() => window.wasCovered")
    expect(page.get_by_test_id("stDialog")).to_have_count(0)
    expect(box(page, "score(M1)")).to_be_focused()
    page.keyboard.type("1.58")
    page.keyboard.press("Enter")
    server.start()
    expect(field(page, "score(M1)")).to_have_attribute("data-status", "correct")


def test_every_box_of_a_long_problem_gets_its_own_numbers(server, open_page):
    drawn = cfcore.generate("neighbourhood", 1, items=6)
    problem = drawn.asking([*every_similarity(drawn), *(PREDICT(*pair) for pair in drawn.blanks)])
    with transaction() as connection:
        problems.store(connection, problem, shared=True)
    page = open_page(server, viewport=KEYBOARD_UP, has_touch=True, is_mobile=True)
    page.goto(f"/problem?problem={problem.digest}")
    assert len(problem.ask) > View.NEEDS_SENT
    for cell in (problem.asked[-1], problem.asked[0], problem.asked[-1]):
        box(page, cell.name).focus()
        shown = page.locator(".reference [data-needs]:visible")
        expect(shown).to_have_attribute("data-needs", cell.name)
        wanted = {each.name for grid in needs(problem, cell).tables for each in grid.cells()}
        held = shown.locator("[data-holds]").evaluate_all("all => all.map(it => it.dataset.holds)")
        assert set(held) - {""} == wanted
    fetches = "performance.getEntriesByType('resource').filter(it => it.name.includes('/needs?')).length"
    assert page.evaluate(fetches) == 1

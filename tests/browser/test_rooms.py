"""A room, with a browser for its host and one for each student."""

from playwright.sync_api import expect

from cfcore.course.rooms import rooms
from cfcore.documents import shipped
from tests.browser.harness import PHONE, accessibility_faults

BOX = 'textarea[name="sim(M1,M3)"]'


def open_room(name):
    room, token = rooms.open_room(shipped.texts()[name])
    return room.code, f"/host/{token}"


def join(page, code, name, group):
    page.goto(f"/join/{code}")
    page.fill("[name=name]", name)
    page.fill("[name=group]", group)
    page.get_by_role("button", name="Join").click()
    expect(page.locator("header")).to_contain_text(f"Table {group}")
    return page


def test_a_table_works_a_lab_together_until_the_host_steps_in(server, open_page):
    code, link = open_room("item-cosine")
    ana, ben = (join(open_page(server, viewport=PHONE), code, name, "7") for name in ("Ana", "Ben"))
    host = open_page(server)
    host.on("dialog", lambda dialog: dialog.accept())
    host.goto(link)
    expect(host.get_by_text("cflab serve --host 0.0.0.0")).to_be_visible()

    # Both type in one box, and Ben's check gets there second.
    expect(ana.locator(BOX)).to_be_visible()
    ben.context.set_offline(True)
    ben.fill(BOX, "0.81")
    ben.press(BOX, "Enter")
    ana.fill(BOX, "0.5")
    ana.press(BOX, "Enter")
    expect(host.locator(".stuck")).to_contain_text("0.5")
    ben.context.set_offline(False)
    expect(ben.locator(".clash blockquote")).to_have_text("0.5")
    expect(ben.locator(BOX)).to_have_value("0.81")
    expect(ana.locator(BOX)).to_have_value("0.5")
    ben.get_by_role("button", name="Keep mine").click()
    ben.press(BOX, "Enter")
    expect(ana.locator(f"[data-status=correct] {BOX}")).to_have_value("0.81")

    ana.locator("[data-do=help]").first.click()
    expect(ben.get_by_text("Hint.", exact=True)).to_be_visible()
    ana.get_by_role("button", name="Raise hand").click()
    ben.reload()
    expect(ben.get_by_role("button", name="Lower hand")).to_be_visible()
    expect(ben.locator(BOX)).to_have_value("0.81")
    assert accessibility_faults(ben) + accessibility_faults(host) == []
    assert ben.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    host.get_by_role("button", name="Helped table 7").click()
    expect(ana.get_by_role("button", name="Raise hand")).to_be_visible()

    host.get_by_role("button", name="Remove Ben").click()
    expect(ben.get_by_role("alert").filter(has_text="removed you")).to_be_visible()
    host.get_by_role("button", name="End the room").click()
    expect(ana.locator(BOX)).not_to_be_editable()
    expect(ana.locator("header")).to_contain_text("The room has ended")


def test_tables_write_a_policy_together_and_vote(server, open_page):
    code, link = open_room("discussion")
    ana, ben, cho = (
        join(open_page(server), code, *who) for who in (("Ana", "1"), ("Ben", "1"), ("Cho", "2"))
    )
    mine, theirs = (page.get_by_role("textbox") for page in (ana, ben))
    cho.get_by_role("textbox").fill("Ban them.")
    mine.fill("Scope\n\nWhy")
    expect(theirs).to_have_value("Scope\n\nWhy")
    mine.press("Control+Home")
    theirs.press("Control+End")
    for pause in (900, 0):  # their edits cross, and then each goes on from where they were
        ana.keyboard.type("Our ")
        ben.keyboard.type(" so")
        ana.wait_for_timeout(pause)
    for box in (mine, theirs):
        expect(box).to_have_value("Our Our Scope\n\nWhy so so")

    host = open_page(server)
    host.goto(link)
    host.get_by_label("Question", exact=True).fill("Half typed")
    host.reload()
    expect(host.get_by_label("Question", exact=True)).to_have_value("Half typed")
    with host.expect_popup() as opened:
        host.get_by_role("link", name="Open the projector view").click()
    projector = opened.value
    host.get_by_role("button", name="Start the timer for Share and vote").click()
    expect(projector.get_by_role("timer")).to_contain_text("14:")
    host.get_by_role("button", name="Vote on those ticked").click()
    ana.get_by_role("radio", name="Ban them.").check()
    expect(host.get_by_text("1 of 3 answered")).to_be_visible()
    host.get_by_role("button", name="Close and show").click()
    expect(projector.locator(".bars p").first).to_have_text("A Ban them. 1")
    expect(ana.get_by_role("radio", name="Ban them.")).to_be_hidden()
    assert accessibility_faults(projector) == []

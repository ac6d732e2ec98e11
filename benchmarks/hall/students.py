"""What a student does: sign in, open the assignment, then type and check a step every ten seconds."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field
from random import Random
from urllib.parse import urlencode

from streamlit.proto.WidgetStates_pb2 import WidgetState

from .browser import Refused
from .course import PASSWORD

TYPING = 0.3  # the share of the time between checks that is spent typing
SHARE_RIGHT = 0.7
_STEP = re.compile(r'data-step="(\w+)"(.*?)</form>', re.DOTALL)
_FILE = re.compile(r'(?:src|href)="\.?(/(?:static|assets)/[^"]+)"')


@dataclass
class Check:
    due: float
    seconds: float | None = None  # from when it was due until the marks came back
    draft_seconds: float | None = None  # likewise, until the typing before it was saved
    refusal: str = ""
    marked: list = field(default_factory=list)  # (work, cell, typed, status) for each new verdict
    mismarked: int = 0


class Visitor:
    """Checks on a fixed beat, however late the last answer came."""

    def __init__(self, browser, number, every):
        self.browser, self.every, self.random = browser, every, Random(number)
        self.checks, self.chores = [], []

    async def work(self, start, end):
        """`end` is a future, since a room that is still arriving does not know it yet."""
        due = start + self.every * (TYPING + self.random.random())
        while not end.done() or due < end.result():
            self.checks.append(check := Check(due))
            try:
                await self.check(check)
                check.seconds = time.monotonic() - due
            except Refused as refusal:
                check.refusal = str(refusal)
            due += self.every

    def leave(self):
        for chore in self.chores:
            chore.cancel()
        self.browser.close()


class Student(Visitor):
    def __init__(self, browser, number, every, seat):
        super().__init__(browser, number, every)
        self.seat, self.verdicts, self.pictures = seat, {}, 0

    async def arrive(self, first_visit):
        await self.browser.load("/sign-in")
        await self.browser.load("/sign-in", {"login": self.seat.login, "password": PASSWORD})
        shell = await self.browser.load(self.seat.page)
        for file in _FILE.findall(shell.text) if first_visit else ():
            await self.browser.load(file)
        self.work_id, page = await load_lab(self.browser, await self.browser.open_session(self.seat.page))
        self.path = f"/api/work/{self.work_id}"
        self.code, self.known = page["code"], page["known"]
        self.pictured = {step for step, html in _STEP.findall(page["html"]) if 'class="pictures"' in html}
        self.steps = self.seat.steps
        self.turn = self.random.randrange(2 * len(self.steps))
        self.chores.append(asyncio.create_task(self.browser.stay_connected(self.seat.page)))

    async def check(self, check):
        """Every box of a step, and each step twice."""
        self.turn += 1
        step, boxes = self.steps[self.turn // 2 % len(self.steps)]
        right = {name for name in boxes if self.random.random() < SHARE_RIGHT}
        answers = {
            name: box.right if name in right else box.wrong(self.random) for name, box in boxes.items()
        }
        await sleep_until(typed_at := check.due - TYPING * self.every)
        await self.browser.call(f"{self.path}/drafts", {"code": self.code, "answers": answers})
        check.draft_seconds = time.monotonic() - typed_at
        await sleep_until(check.due)
        result = await self.browser.call(f"{self.path}/check", {"code": self.code, "answers": answers})
        for name in answers:
            verdict = result["boxes"][name]["typed"], result["boxes"][name]["status"]
            check.mismarked += name in right and verdict[1] != "correct"
            if self.verdicts.get(name) != verdict:
                self.verdicts[name] = verdict
                check.marked.append((self.work_id, name, *verdict))
        if step in self.pictured and result["known"] != self.known:
            latest = [name for name in answers if self.verdicts[name][1] == "correct"][-1:]
            self.chores = [chore for chore in self.chores if not chore.done()]
            self.chores.append(asyncio.create_task(self._look_at(step, "".join(latest), check)))
        self.known = result["known"]

    async def _look_at(self, step, cell, check):
        try:
            await self.browser.call(f"{self.path}/pictures?{urlencode({'step': step, 'of': cell})}")
            self.pictures += 1
        except Refused as refusal:
            check.refusal = f"picture: {refusal}"


class PlainStudent(Visitor):
    """On the plain page a check is one run of the script, and there is nothing to sign in to or save."""

    async def arrive(self, first_visit):
        await self.browser.load("/")
        elements = await self.browser.open_session("/")
        self.inputs = [element.text_input.id for element in elements if element.HasField("text_input")]
        (self.button,) = [element.button.id for element in elements if element.HasField("button")]

    async def check(self, check):
        typed = [WidgetState(id=box, string_value=f"{self.random.random():.2f}") for box in self.inputs]
        await sleep_until(check.due)
        elements = await self.browser.run_page("/", [*typed, WidgetState(id=self.button, trigger_value=True)])
        if not {"alert", "plotly_chart"} <= {element.WhichOneof("type") for element in elements}:
            raise Refused("The plain page did not mark the answers.")


async def load_lab(browser, elements):
    """What an assignment's page fetches once it is drawn. Gives the work's id and its lab."""
    mounted = [json.loads(e.bidi_component.json) for e in elements if e.HasField("bidi_component")]
    if not (paths := [data["path"] for data in mounted if "path" in data]):
        raise Refused(f"The page has no lab: {[e.alert.body for e in elements if e.HasField('alert')]}")
    document = await browser.call(paths[0])
    work = re.findall(r'data-work="(\d+)"', document["html"])[0]
    return int(work), document.get("works", {}).get(work) or await browser.call(f"/api/work/{work}")


async def sleep_until(instant):
    await asyncio.sleep(max(0, instant - time.monotonic()))

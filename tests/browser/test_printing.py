"""Worksheets, papers and keys, printed by Chromium and read back from the PDF."""

import shutil
import subprocess

import pytest

import cfcore
from cfcore.documents import shipped
from cfcore.export.papers import draw_papers, worksheets
from cfcore.export.printing import papers_and_keys
from cfcore.labs.examples import LABS
from tests.conftest import unavailable
from tests.export.samples import examples

SIZES = "all => all.map((each) => parseFloat(getComputedStyle(each).fontSize) * 72 / 96)"


def sides_of(page, html, papers, size):
    """How many sides each paper takes. Every side has its paper's code, and more than a header."""
    if not shutil.which("pdftotext"):
        unavailable("there is no pdftotext on PATH")
    page.emulate_media(media="print")
    page.set_content(html)
    assert min(page.locator("article :not(math *)").evaluate_all(SIZES)) >= 9.999
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    text = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf(format=size)).decode()
    sides = text.split("\f")[:-1]
    assert all(len(side.split()) > 20 for side in sides)
    counts = [sum(paper.code in side for side in sides) for paper in papers]
    assert sum(counts) == len(sides)
    return counts


@pytest.mark.parametrize(("size", "labels"), [("Letter", "titles"), ("A4", "plain")])
def test_a_worksheet_takes_one_side_and_the_longest_takes_two(browser, size, labels):
    problems = [cfcore.generate(lab, seed=1, labels=labels) for lab in LABS]
    papers = worksheets(problems + examples() if size == "A4" else problems)
    sheets, keys = papers_and_keys(papers)
    with browser.new_page(offline=True) as page:
        longest = [paper.copy["1"].method.preset == "neighbourhood" for paper in papers]
        assert sides_of(page, sheets, papers, size) == [2 if is_long else 1 for is_long in longest]
        assert set(sides_of(page, keys, papers, size)) <= {1, 2}
        assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"] * 2
        # A root too long for one line has a bare sign, which the maths font would hang below the line.
        root = page.locator("mtext", has_text="√").first
        assert "CF Text" in root.evaluate("sign => getComputedStyle(sign).fontFamily")


def test_long_papers_run_on_within_the_pages_width(browser):
    names = [f"M{number}" for number in range(1, 51)]
    ratings = [[1 + (item * user) % 5 for user in range(16)] for item in range(50)]
    givens = {"items": names, "users": list("ABCDEFGHIJKLMNOP"), "ratings": ratings}
    tall = cfcore.Problem.from_dict({"format": 2, "method": "centred-cosine", "ask": ["mean(M1)"], **givens})
    papers = [*draw_papers(shipped.texts()["sample-exam"], 1, "seed"), *worksheets([tall])]
    with browser.new_page(viewport={"width": 695, "height": 1000}) as page:  # A4, within its margins
        assert min(sides_of(page, papers_and_keys(papers)[0], papers, "A4")) > 1

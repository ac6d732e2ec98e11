import math
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import cfcore
from cfcore import check_function
from cfcore.families.neighbourhood import FAMILY
from tests.families.neighbourhood.solutions import source


def written(lab, old="", new=""):
    """The lab's solutions, with one piece of the code replaced."""
    code, names = "\n".join(source(lab).values()), {"np": np}
    assert old in code
    exec(code.replace(old, new), names)
    return names


def cosine(u, v):
    return u @ v / (np.linalg.norm(u) * np.linalg.norm(v))


def skipping_none(u, v, norms_over_shared=False):
    pairs = [(a, b) for a, b in zip(u, v, strict=True) if a is not None and b is not None]
    rows = zip(*pairs, strict=True) if norms_over_shared else (u, v)
    return sum(a * b for a, b in pairs) / math.prod(math.hypot(*filter(None, row)) for row in rows)


def on_dicts(u, v):
    return (
        sum(u[key] * v[key] for key in u.keys() & v.keys())
        / math.hypot(*u.values())
        / math.hypot(*v.values())
    )


def in_place(u, v):
    print("u is", u)
    u /= np.linalg.norm(u)
    v /= np.linalg.norm(v)
    return np.array([[u @ v]], np.float32)


@pytest.mark.parametrize(
    "function",
    [
        cosine,
        skipping_none,
        on_dicts,
        lambda u, v: np.nansum(u * v) / np.sqrt(np.nansum(u * u) * np.nansum(v * v)),
        lambda u, v: cosine(np.array(u), np.array(v)) if u and v else 0,
        lambda u, v: round(cosine(u, v), 2),
        lambda u, v: u @ v / (np.linalg.norm(u) * np.linalg.norm(v) + 1e-8),
    ],
)
def test_a_right_function_passes_however_it_is_written(function):
    report = check_function(function)
    assert report and report.mistake is None and str(report).startswith("Passed")


@pytest.mark.parametrize("lab", FAMILY.labs)
def test_a_function_for_zeros_is_not_judged_on_another_spelling(lab):
    assert "with 0 for unrated" in str(report := check_function(written(lab)["similarity"], lab)) and report


@pytest.mark.parametrize("container", [np.array, list, tuple])
def test_a_ranked_list_is_not_failed_for_what_nans_would_do_to_it(container):
    def recommend(ratings, profile):
        scores = [sum(cosine(row, other) for other in ratings[profile == 1]) for row in ratings]
        return container(np.argsort(np.where(profile == 1, 1, -np.array(scores))))

    assert check_function(recommend)


def test_missing_brackets_are_named():
    assert check_function(lambda u, v: u @ v / np.linalg.norm(u) * np.linalg.norm(v)).mistake == "no-brackets"


def test_a_method_for_real_data_can_be_checked_too():
    plain = written("neighbourhood")["similarity"]

    def shrunk(u, v):
        others = np.count_nonzero(u * v) - 1
        return plain(u, v) * others / (others + 400)

    assert check_function(shrunk, "damped") and not check_function(plain, "damped")


def test_habits_that_would_hurt_later_are_noted_and_nothing_is_printed(capsys):
    assert "changes its arguments" in str(report := check_function(in_place)) and report
    assert not capsys.readouterr().out
    report = check_function(written("centred-cosine")["similarity"], "centred-cosine")
    assert report and "no rating in common, it returned nan" in str(report)


@pytest.mark.parametrize(
    ("lab", "task", "old", "new", "mistake"),
    [
        ("item-cosine", "similarity", "norm(u) * np", "norm(u) + np", "norms-added"),
        ("item-cosine", "similarity", "return u @", "return 1 - u @", "distance"),
        (
            "item-cosine",
            "similarity",
            "np.linalg.norm(u) * np.linalg.norm(v)",
            "(u @ u) * (v @ v)",
            "no-root",
        ),
        (
            "item-cosine",
            "score",
            "zip(ratings, profile))",
            "zip(ratings, profile)) / profile.sum()",
            "divide-by-count",
        ),
        ("item-cosine", "score", "norm(u) * np", "norm(u) + np", "norms-added"),
        ("item-cosine", "recommend", "return max", "return min", "lowest-chosen"),
        ("item-cosine", "recommend", "profile == 0", "profile >= 0", "liked-recommended"),
        ("jaccard", "similarity", "((u != 0) | (v != 0)).sum()", "len(u)", "divide-by-all"),
        ("jaccard", "similarity", "!= 0", ">= 0", "blanks-as-ratings"),
        (
            "centred-cosine",
            "similarity",
            "u[u != 0].mean(), v[both] - v[v != 0]",
            "u.mean(), v[both] - v",
            "zeros-in-mean",
        ),
        ("centred-cosine", "similarity", "!= 0", ">= 0", "zeros-in-mean"),
        ("centred-cosine", "predict", "sum(abs(d) for", "sum(d for", "signed-denominator"),
        ("centred-cosine", "recommend", "return max", "return min", "lowest-chosen"),
        (
            "user-pearson",
            "similarity",
            "u[u != 0].mean(), v[both] - v[v != 0]",
            "u[both].mean(), v[both] - v[both]",
            "wrong-mean",
        ),
        ("user-pearson", "predict", "return means[user] +", "return", "baseline-not-added"),
        ("neighbourhood", "similarity", "u[both], v[both]", "u, v", "full-norms"),
        ("neighbourhood", "predict", "-abs(d[j]))", "-d[j])", "signed-neighbours"),
    ],
)
def test_a_mistake_is_named_in_the_labs_words(lab, task, old, new, mistake):
    function = written(lab, old, new)[task]
    report = check_function(function, lab, unrated=0 if new == ">= 0" else "any")
    assert not report and report.mistake == mistake, report
    questions = {cfcore.example(lab).say(each.question) for each in FAMILY.mistakes if each.id == mistake}
    assert report.message in questions or mistake == "blanks-as-ratings"
    names = {"np": np, task: function}
    *setting, call = report.example.splitlines()
    exec("\n".join(setting), names)
    assert eval(call, names) == pytest.approx(report.got)
    assert written(lab)[task](*report.inputs.values()) == pytest.approx(report.expected) != report.got


def test_the_input_is_the_smallest_that_shows_the_mistake():
    report = check_function(lambda u, v: skipping_none(u, v, norms_over_shared=True))
    assert report.mistake == "overlap-norms" and "lists with None" in str(report)
    assert len(report.inputs["u"]) == 2


def test_a_fault_that_shows_only_sometimes_is_found_and_not_given_a_name():
    report = check_function(lambda u, v: cosine(u[:3], v[:3]) if u[:3] @ v[:3] else 0.5)
    assert not report and report.mistake is None and "None of the usual mistakes" in report.message


def forgets_to_return(u, v):
    print("<b>", cosine(u, v))


def runs_off_the_end(u, v):
    return u[len(u) + 1]


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (forgets_to_return, "Printing a result is not enough"),
        (runs_off_the_end, r"raised IndexError.*: return u\[len\(u\) \+ 1\]"),
        (lambda u, v: math.nan, "no finite number"),
        (lambda u, v: str(cosine(u, v)), "must return one number"),
        (lambda u, v: u * v, "must return one number"),
        (lambda u, v: sys.exit(), "SystemExit"),
    ],
)
def test_a_broken_function_gets_a_report(function, words):
    report = check_function(function)
    assert not report and report.mistake is None and re.search(words, str(report)), report
    assert "<b> " not in report._repr_html_() and repr(report) == str(report)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((0.5,), "function itself"),
        ((lambda u: 0,), r"similarity\(u, v\)"),
        ((cosine, "item-cosine", "predict"), "must be one of"),
        ((cosine, "item-cosine", None, -1), "unrated must be"),
        ((cosine, "cosine"), "no preset"),
    ],
)
def test_a_wrong_call_is_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        check_function(*arguments)


def test_it_needs_no_heavy_library():
    script = "import sys, cfcore; print('numpy' in sys.modules); cfcore.check_function(lambda u, v: 0)\n"
    script += "print({'streamlit', 'sqlalchemy', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "set()"]


def test_the_notebooks_run_as_downloaded_and_pass_once_filled_in():
    """One kernel runs them all, and is reset between them."""
    cells, expected = [], []
    for lab in FAMILY.labs:
        notebook = nbformat.reads(FAMILY.notebook(lab), as_version=4)
        nbformat.validate(notebook)
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        filled = [source(lab)[stub[1]] if (stub := re.match(r"def (\w+)", cell)) else cell for cell in code]
        quoted = re.findall(
            r"`([^`]+)` is about (.?\d\.\d\d)", "".join(cell.source for cell in notebook.cells)
        )
        assert quoted
        checks = [f"assert abs({call} - {value.replace('−', '-')}) < 0.0051" for call, value in quoted]
        cells += ["%reset -f", *code, *filled, *checks]
        expected += [f"{name} is not written yet" for name in source(lab)]
        expected += [f"Passed: {name} is right for {lab}" for name in source(lab)]
    whole = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(whole, kernel_name="python3", timeout=120).execute()
    shown = [out.data for cell in whole.cells for out in cell.outputs if out.output_type == "execute_result"]
    for words, data in zip(expected, shown, strict=True):
        assert data["text/plain"].startswith(words) and words in data["text/html"], data["text/plain"]

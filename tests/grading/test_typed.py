import json
from pathlib import Path

import pytest

from cfcore.grading.typed import Unreadable, read_number

CASES = json.loads((Path(__file__).parents[1] / "cases/typed-answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["typed"]))
def test_collected_spellings(case):
    if case["reads_as"] is None:
        with pytest.raises(Unreadable):
            read_number(case["typed"])
    else:
        assert read_number(case["typed"]).value == pytest.approx(case["reads_as"], abs=1e-12)

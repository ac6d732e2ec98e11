"""Cut what a student typed into statements, such as `√735 = 27.11`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from cfcore.grading.reading import NUMBER
from cfcore.grading.spelling import LINES_KEPT, plain_characters, trimmed, without_latex

Statement = Sequence[str]
"""The links of a chain: its labels, its working and last its result, as in `sim: 22/√735 ≈ 0.81`."""

_SO = r"so|then|thus|hence|therefore"
_LINK = re.compile(
    r"=>|-?->|~=|[=≈~→⇒∴]|(?:\b(?:the|we|i|it|this|that|which) )?"
    rf"\b(?:{_SO}|is|equals|gives|giving|makes|get|got|answer|about|roughly|approximately|approx\b\.?|ca\.)"
    r"(?![a-z])"
)
_GOES_ON = r"(?:and |then )*(?:divid|multipl|times|over\b|plus|minus|[*/])"
_BREAK = re.compile(
    rf"(?<=[\d)%])(?: ?[,;] | ?;| ?,(?=[^\d ])|\. (?=[^\d=≈])| and | or | (?=(?:{_SO}) [\d(√]))(?!{_GOES_ON})"
)
_LABEL = re.compile(r"[ |]*(?!sqrt|root|abs|pow|sum ?\(|round|frac|log|ln|math\.|np\.)[^\W\d]")
_PRECISION = r"(?:rounded )?(?:to )?(?:\d|two|three) ?(?:d\.? ?p|s\.? ?f|decimal(?: place)?s?)"
_CHANGES_A_NUMBER = r"\b(?:not|negative|minus|half|per ?cent|squared?|root)\b"
_REMARK = re.compile(
    rf"(?:,? |,? ?\()(?:{_PRECISION}|rounded|approx|stars?|i think)\.?\)?$"
    rf"|(?<=[\d)%])(?:, | ?\(|,? (?=(?:{_SO}|which|is) ))(?!.*{_CHANGES_A_NUMBER})(?:[mu]\d+|[a-z ,'])+\)?$"
    rf"|(?<=[\d)%]),? (?:because|since|where) (?!.*(?:[,;] |\b(?:{_SO}|get|gives)\b)).*"
)
_RESULT_BEFORE_A_LABEL = re.compile(
    rf"(^-?\d+\.\d+|(?:[=≈:]|\bis) ?-?{NUMBER})(?: ?(?:=>|-?->|[→⇒#]|//) ?| - (?=\w+ [a-z])| )"
    rf"(?=(?!{_GOES_ON}|[^=≈:]*{_CHANGES_A_NUMBER}){_LABEL.pattern}(?:[a-z .'|_]|@\d+|\B\d|\([\w ,]*\))*?"
    rf"(?::|{_LINK.pattern}))"
)
"""As in `0.81 but sim(M1,M5) = 0.77`, where a second statement begins with no comma before it."""
_PRINTED_BELOW = re.compile(rf"^(?:>+ )?([^=\n]+[-+*/][^=\n]*[\d)])\s*\n\s*(?:\[1\] )?(?=-?{NUMBER}$)")
"""A calculator or a console puts its result on the next line."""
_NEW_LINE = re.compile(r"(=[^=\n]*\d) *\r?\n\s*(?=[\w√(|])")


@lru_cache(maxsize=LINES_KEPT)
def statements(text: str) -> Sequence[Statement]:
    if "\n" in text:
        text = _NEW_LINE.sub(r"\1; ", _PRINTED_BELOW.sub(r"\1 = ", text.strip()))
    text = trimmed(without_latex(plain_characters(text)).lower())
    text = re.sub(r"\( ?([=≈~][^()]*)\)$", r"\1", trimmed(_REMARK.sub("", text)))
    text = _RESULT_BEFORE_A_LABEL.sub(r"\1; ", text)
    found: list[Statement] = []
    start = 0
    for gap in _breaks(text):
        # Before the first result, a comma is only part of a name or of a list.
        before = text[: gap.start()]
        if found or len(_links(before)) > 1 or re.fullmatch(r"-?\d+\.\d+", before):
            found.append(_links(text[start : gap.start()]))
            start = gap.start() if gap[0] == " or " else gap.end()
    return [*found, _links(text[start:])]


def _breaks(text: str) -> list[re.Match[str]]:
    """Where one statement may end and another begin, which is never inside brackets."""
    gaps = list(_BREAK.finditer(text))
    depths = list(accumulate((sign in "([{") - (sign in ")]}") for sign in text)) if gaps else []
    return [gap for gap in gaps if depths[gap.start()] <= 0]


def _links(text: str) -> Statement:
    links = []
    for link in _LINK.split(text):
        label, colon, rest = link.rpartition(":")
        # After a number, a colon is a ratio or a division.
        links += [*label.split(":"), rest] if colon and (_LABEL.match(label) or not label) else [link]
    return links


def label_of(statement: Statement) -> str:
    first = next(filter(str.strip, statement), "")
    return first.strip() if _LABEL.match(first) else ""

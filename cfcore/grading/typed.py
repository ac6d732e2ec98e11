"""Read a number as a student types it: one sure meaning, or a refusal that says what to type."""

import re
from functools import lru_cache

from cfcore.grading.final_answer import Asked, final_answer
from cfcore.grading.reading import LONGEST, NUMBER, NoValue, Reading, Unreadable, plain_number

__all__ = ["LONGEST", "Reading", "Unreadable", "read_number", "read_spelt"]

_SIGNED = re.compile(f"[-+]?{NUMBER}")
_ANYTHING = Asked()
_UNDEFINED = re.compile(r"undef|not defined|\b(?:nan|n/a|none|error)\b")


@lru_cache(maxsize=512)  # a box is read again whenever a later box is checked
def read_number(text: str, asked: Asked = _ANYTHING) -> Reading:
    """The finite value of a number, an expression, or the last part of a line of working."""
    if len(text) > LONGEST:
        raise Unreadable(f"This is longer than {LONGEST:,} characters. Type just the final number.")
    return (
        plain_number(plain)
        if _SIGNED.fullmatch(plain := text.strip().replace("−", "-"))
        else read_spelt(final_answer(text, asked))
    )


def read_spelt(answer: str) -> Reading:
    """Read text that is already in the grammar's spelling."""
    if _SIGNED.fullmatch(answer):
        return plain_number(answer)
    if not re.search("[0-9]", answer):
        fault = NoValue if _UNDEFINED.search(answer) else Unreadable
        raise fault("There is no number here. Type one such as 0.25, or working such as 3/√20.")
    # Most answers are plain numbers, and need not wait for the parser to be built.
    from cfcore.grading.expression import evaluate

    return evaluate(answer)

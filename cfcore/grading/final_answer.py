"""Find the answer among a line's statements. The key plays no part, so a refusal gives nothing away."""

import re
from math import inf
from typing import NamedTuple

from cfcore.grading.reading import NUMBER, Reading, Unreadable, plain_number
from cfcore.grading.spelling import spelt
from cfcore.grading.statements import Statement, label_of, statements
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem


class Asked(NamedTuple):
    """What a box asks for, which tells its answer from other results on the line."""

    nouns: tuple[str, ...] = ()
    about: str = ""
    """The names in its brackets, such as M1,M3."""
    low: float = -inf
    high: float = inf

    @staticmethod
    def of(problem: Problem, cell: Cell) -> "Asked":
        kind = cell.kind
        low, high, _ = kind.range(problem)
        return Asked(
            (kind.name, kind.noun.lower(), *kind.also_called), ",".join(cell.names).lower(), low, high
        )

    def is_called(self, label: str) -> bool:
        """For sim(M1,M3), "cos" and "similarity(1, 3)" are its names, and "sim(M1,M5)" is not."""
        for noun in self.nouns:
            if found := re.search(rf"\b{noun}(.*)", label):
                mentioned = re.findall(r"\d", found[1]) + re.findall("[a-z]{3,}", found[1].partition("(")[2])
                return all(name in self.about for name in mentioned)
        return False

    def could_be(self, statement: Statement) -> bool:
        result = _result(statement)
        return result is None or self.low <= result.value <= self.high


def final_answer(text: str, asked: Asked) -> str:
    """The part of the text that counts, in the grammar's spelling."""
    *earlier, last = statements(text)
    *working, answer = last
    before = "=".join(working)
    unclosed = sum(map(before.count, "([{")) != sum(map(before.count, ")]}"))
    closes_it = sum(map(answer.count, "([{")) != sum(map(answer.count, ")]}"))
    if (unclosed and closes_it) or re.search(r"(?:[-+/^√·⋅<>!(]|[\d)] ?[*x]|\bnot|n't)[ =]*$", before):
        raise Unreadable("An = or ≈ stands inside this expression. Type the final number by itself.")
    if earlier and not _concludes(earlier, last, asked):
        raise Unreadable("This looks like more than one answer. Type just the one that this box asks for.")
    answer = spelt(answer)
    if re.match(r"[-+] ?-", answer):
        raise Unreadable("This starts with two signs. Type one, as in -0.25.")
    # Inside a longer sum, 0.89 (7 − 5.5) can only be a product.
    if re.search(r"[\d%] +[(\[][^()\[\]]*[)\]]$", answer) and not re.search(r"[-+/].* [(\[]", answer[1:]):
        raise Unreadable("A bracket after a space could be a product or a remark. Type * or leave it out.")
    return answer


def _concludes(earlier: list[Statement], last: Statement, asked: Asked) -> bool:
    """Whether the last statement is the answer that the others led up to, not a second one or an aside."""
    label = label_of(last)
    if label.startswith("or "):
        return False
    if _repeats(earlier[-1], last):
        return True
    if any(asked.is_called(label_of(each)) for each in earlier):
        return False
    rivals = [each for each in earlier if asked.could_be(each)]
    if asked.is_called(label) or not rivals:
        return True
    if len(earlier[0]) == 1 and earlier[0] in rivals:
        return False  # the line opens with a bare answer
    used = [each for each in earlier if each[-1].strip(" -") in _operands(last)]
    if label:
        # A remark is made from the answer alone, as in `distance = 1 - 0.81`. A conclusion joins its parts.
        return len(used) > 1 or any(each not in rivals for each in used)
    return bool(used) or (len(last) > 1 and all(map(label_of, rivals)))


def _repeats(previous: Statement, last: Statement) -> bool:
    """Whether the last statement only rounds the result before it, as in `2.54, so about 3`."""
    full, short = _result(previous), _result(last)
    if full is None or short is None or short.decimals is None or len(last) == 1:
        return False
    is_another_count = short.decimals == 0 and label_of(last)
    return not is_another_count and abs(full.value - short.value) <= 0.5001 * 0.1**short.decimals


def _result(statement: Statement) -> Reading | None:
    """The plain number that it ends in, if it does."""
    number = statement[-1].strip().replace(",", ".")
    return plain_number(number) if re.fullmatch(f"-?{NUMBER}", number) else None


def _operands(statement: Statement) -> list[str]:
    arithmetic = (link for link in statement if re.search(r"[\d)] ?[-+*/^x·⋅]|√|sqrt|frac", link))
    return re.findall(r"\d+(?:[.,]\d+)?", " ".join(arithmetic))

"""How a lab has gone so far."""

from typing import NamedTuple

from cfcore.course.work.work import Work
from cfcore.sheet.cell import Cell


class Summary(NamedTuple):
    work: Work
    asked: int
    right: int
    unaided: int
    helped: int
    carried: tuple[Cell, ...]
    outdated: tuple[Cell, ...]
    to_do: tuple[Cell, ...]


def summary_of(work: Work) -> Summary:
    boxes = dict(zip(work.problem.asked, map(work.box, work.problem.ask), strict=True))
    right = [box for box in boxes.values() if box.earned]
    still_open = {cell: box for cell, box in boxes.items() if not box.earned}
    return Summary(
        work,
        asked=len(boxes),
        right=len(right),
        unaided=sum(box.unaided for box in right),
        helped=sum(bool(box.help_seen) for box in boxes.values()),
        carried=tuple(cell for cell, box in boxes.items() if box.status == "carried"),
        outdated=tuple(cell for cell, box in still_open.items() if box.is_outdated),
        to_do=tuple(cell for cell, box in still_open.items() if not box.is_outdated),
    )

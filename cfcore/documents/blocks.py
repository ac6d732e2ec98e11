"""A document cut into its prose and its fenced blocks, and a block into its settings and its body."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from markdown_it import MarkdownIt

from cfcore.documents.faults import Fault
from cfcore.errors import InputError
from cfcore.explain.prose import NOT_LATEX, prose_html
from cfcore.recommender.method import is_number

KINDS = ("problem", "choice", "number", "written", "shared")

_STRUCTURE = MarkdownIt("commonmark", {"html": False}).disable("inline")
_BODY_START = re.compile(r"\s*(?:\||[-*] )")
# Printed as prose, either would show students a key.
_STRAY = re.compile(rf"(?:```|~~~)\s*(?:{'|'.join(KINDS)})\b|^[\s>]*[-*] \[x\]", re.IGNORECASE)
_STRAY_SETTING = re.compile(r"\s*(?:answer|solution) *= *\S")
_PROGRAMS = ("python", "py", "r", "toml", "text")
_SINGLE_QUOTES = "Put text that holds a backslash in single quotes: '$\\bar r$'."


@dataclass(frozen=True)
class Block:
    kind: str
    line: int
    """Of its opening fence, counted from 1."""
    intro: str
    prose: str
    """What stands before it: up to the last heading, and after that."""
    lines: Sequence[str]
    settings: dict[str, Any]
    body: Sequence[tuple[int, str]]
    """Its table or list, with the lines' numbers."""

    def line_of(self, name: str) -> int:
        """Where a setting is, or else where the block opens."""
        setting = re.compile(rf"""[\s\[{{]*["']?{re.escape(name)}["']?\s*[=.:\]]""")
        return next(
            (at for at, text in enumerate(self.lines, self.line + 1) if setting.match(text)), self.line
        )

    def fault(self, name: str, reason: str) -> Fault:
        return Fault(self.line_of(name), reason)

    @contextmanager
    def locating(self, *others: "Block") -> Iterator[None]:
        """The engine's messages begin with the field at fault, which may be in this block or another."""
        try:
            yield
        except Fault:
            raise
        except InputError as error:
            name = "".join(re.findall(r"^'?(?:The )?(\w+)", str(error)))
            holder = next((block for block in (self, *others) if name in block.settings), None)
            if not holder and name in ("ratings", "items", "users"):
                rows = next((block.body for block in (self, *others) if block.body), [(self.line, "")])
                raise Fault(rows[0][0], str(error)) from None
            raise (holder or self).fault(name, str(error)) from None

    def only(self, *names: str) -> None:
        for name in self.settings:
            if name not in names:
                raise self.fault(
                    name, f"{name[:40]!r} is not a setting of {self.kind}. Use {', '.join(names)}."
                )

    def number(self, name: str, low: float, high: float, default: Any, whole: bool = False) -> Any:
        value = self.settings.get(name, default)
        if name in self.settings and not (
            is_number(value) and low <= value <= high and (type(value) is int or not whole)
        ):
            sort = "a whole number" if whole else "a number"
            raise self.fault(name, f"{name} must be {sort} from {low:g} to {high:,g}, with no quotes.")
        return value

    def switch(self, name: str, default: bool) -> bool:
        if not isinstance(value := self.settings.get(name, default), bool):
            raise self.fault(name, f"{name} must be true or false, with no quotes.")
        return value

    def markdown(self, name: str, text: Any) -> str:
        if not isinstance(text, str):
            raise self.fault(name, f"{name} must be text, in quotes.")
        if re.search("[\b\f\r\t]", text):  # what double quotes make of \bar, \frac, \rho and \text
            raise self.fault(name, _SINGLE_QUOTES)
        return checked_maths(text, self.line_of(name))


def checked_maths(markdown: str, line: int) -> str:
    if "$" in markdown and NOT_LATEX in prose_html(markdown):
        raise Fault(line, "The maths between dollar signs here is not LaTeX. Check its braces.")
    return markdown


def split(text: str) -> tuple[str, list[Block], str]:
    """The title, the blocks, and the prose after the last."""
    lines, title, blocks, prose_from = text.split("\n"), "", [], 0
    heading_end, tokens = 0, _STRUCTURE.parse(text)
    for token in tokens:
        if token.level or not token.map:
            continue
        (start, end), info = token.map, token.info.strip().lower()
        own = lines[start:end]
        if token.type == "fence" and info in KINDS:
            if end - start < 2 or not re.fullmatch(rf"\s*{token.markup}+\s*", own[-1]):
                raise Fault(start + 1, f"This {info} block is never closed. End it with {token.markup}.")
            cut = max(prose_from, heading_end)
            intro, prose = ("\n".join(each).strip("\n") for each in (lines[prose_from:cut], lines[cut:start]))
            blocks.append(_block(info, start + 1, intro, prose, own[1:-1]))
            prose_from = end
        elif token.type == "fence" and info and (meant := _kind_like(info)):
            raise Fault(start + 1, f"Open this block with {token.markup}{meant} alone on its line.")
        elif token.tag == "h1" and not "".join(lines[:start]).strip():
            title, prose_from = tokens[1].content.replace("\n", " "), end
        else:
            _check_prose(own, start + 1, info in _PROGRAMS)
            heading_end = end if token.type == "heading_open" else heading_end
    return title, blocks, "\n".join(lines[prose_from:]).strip("\n")


def _kind_like(info: str) -> str | None:
    return next(iter(get_close_matches(info.split()[0][:40], KINDS, 1, 0.75)), None)


def _check_prose(lines: Sequence[str], first: int, is_program: bool) -> None:
    for number, line in enumerate(lines, first):
        if _STRAY.search(line) or (_STRAY_SETTING.match(line) and not is_program):
            raise Fault(
                number,
                "This looks like a part, but students would see it as text. "
                "Start a part's block at the left margin, after the block before it is closed.",
            )
    checked_maths("\n".join(lines), first)


def _block(kind: str, line: int, intro: str, prose: str, lines: Sequence[str]) -> Block:
    if any(text.lstrip().startswith("```") for text in lines):
        raise Fault(line, f"This {kind} block is not closed before the next one. End it with ```.")
    in_string, body_from = False, len(lines)
    for at, text in enumerate(lines):
        if not in_string and _BODY_START.match(text):
            body_from = at
            break
        in_string ^= len(re.findall("'''|\"\"\"", text)) % 2 == 1
    body = [(at, text) for at, text in enumerate(lines[body_from:], line + 1 + body_from) if text.strip()]
    return Block(kind, line, intro, prose, lines, _settings(lines[:body_from], line), body)


def _settings(lines: Sequence[str], line: int) -> dict[str, Any]:
    """TOML, or the JSON of a problem file that was pasted in."""
    text = "\n".join(lines)
    try:
        return dict(json.loads(text)) if text.lstrip().startswith("{") else tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise Fault(line + error.lineno, f"This is not JSON: {error.msg}.") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        at = min(int(place[1]), len(lines)) if place else len(lines)
        advice = 'Write one setting a line, such as points = 2, with text in straight quotes: ["sim(A,B)"].'
        reason = str(error).partition(" (at ")[0]
        raise Fault(
            line + at, f"{reason}. {_SINGLE_QUOTES if chr(92) in lines[at - 1] else advice}"
        ) from None
    except (ValueError, RecursionError):
        raise Fault(line, "These settings are nested too deeply, or hold too long a number.") from None

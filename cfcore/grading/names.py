"""Read a name, or a list of names, as a student types it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cfcore.grading.reading import Unreadable
from cfcore.grading.spelling import plain_characters

LONGEST_LIST = 4000
LONGEST_LABEL = 200

Words = tuple[str, ...]
# How loosely the names were spelt, then how many pieces the text was cut into. The least wins.
Cost = tuple[int, int]

_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*|\S")
_FILLERS = {*",;&+/|.!?()[]{}'\"`$\\*#", "and", "i", "we", "would", "recommend", "neighbours", "neighbors"}
_ITEMS = {"movie", "movies", "film", "films", "item", "items"}
_USERS = {"user", "users"}
_NOBODY = re.compile(
    r"[\s$'\"(\[{]*(?:none|nobody|no one|nothing|no neighbou?rs?|empty(?: set)?|n/a|[∅ø⌀-]|set\(\)"
    r"|\\emptyset|\\varnothing|\\?\{ ?\\?\}|\[ ?\]|\( ?\))[\s$'\")\]}.]*",
    re.IGNORECASE,
)


def read_names(text: str, names: Sequence[str]) -> tuple[str, ...]:
    """The names that the text lists, in the order typed and without repeats."""
    if len(text) > LONGEST_LIST:
        raise Unreadable(f"This is longer than {LONGEST_LIST:,} characters. Type just the names.")
    known, text = tuple(names), _tidy(text)
    for part in _without_labels(text, known):
        readings = _readings(part, known)
        if len(readings) > 1:
            first, second = ("; ".join(reading) for reading in readings[:2])
            raise Unreadable(f"This could mean “{first}” or “{second}”. Type each name exactly as shown.")
        if readings:
            return readings[0]
        if _NOBODY.fullmatch(part):
            return ()
    choices = ", ".join(known[:8]) + (", …" if len(known) > 8 else "")
    raise Unreadable(f"Could not read “{text[:40]}”. Choose from {choices}, with commas between names.")


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", plain_characters(text))


def _without_labels(text: str, names: Words) -> Iterator[str]:
    """The whole text first, since a title may hold a colon; then what follows a label such as `L =`."""
    yield text
    for sign in list(re.finditer(r"[=:]|\b(?:is|are)\b", text[:LONGEST_LABEL]))[:3]:
        label, rest = text[: sign.start()], text[sign.end() :].strip()
        # In "M2 = M3" the left side is part of the answer.
        if rest.startswith(("{", "[")) or not _readings(label, names):
            yield rest
        else:
            return


def _words(text: str) -> Words:
    return tuple(map(_fold, _WORD.findall(text)))


def _fold(word: str) -> str:
    """Without case or accents, and with subscripts as digits."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))


@lru_cache(maxsize=64)
def _spellings(names: Words) -> dict[str, list[tuple[Words, str, int]]]:
    """By first word: each way to spell a name, the name, and how loose that way is."""
    index = defaultdict(list)
    for name in names:
        full, undated = _words(_tidy(name)), _words(re.sub(r" \(\d{4}\)$", "", _tidy(name)))
        ways = {tuple(filter(str.isalnum, words)): 2 for words in (full, undated)} | {undated: 2} | {full: 1}
        if label := re.fullmatch(r"([^\W\d_]+)[ _]?(\d+)", _tidy(name)):
            letters, number = _fold(label[1]), label[2]
            ways |= {(letters, *link, number): 2 for link in ("_", "_{", "-")}
        for words, looseness in ways.items():
            if words:
                index[words[0]].append((words, name, looseness))
    return dict(index)


@lru_cache(maxsize=64)
def _numbering(names: Words) -> tuple[str, dict[str, list[str]]]:
    """Where the names are one prefix and a number, as M1, M2, …: the prefix, and the names by number."""
    labels = [re.fullmatch(r"([^\W\d_]+)[ _]?(\d+)", _tidy(name)) for name in names]
    prefixes = {label and _fold(label[1]) for label in labels}
    numbered = defaultdict(list)
    if len(prefixes) > 1:
        return "", {}
    for name, label in zip(names, labels, strict=True):
        if label:
            numbered[label[2]].append(name)
    return next(iter(prefixes), None) or "", dict(numbered)


def _readings(text: str, names: Words) -> list[Words]:
    """The best ways to cut the text into names and fillers: none, one, or two that differ."""
    found = list(_WORD.finditer(text))
    words = tuple(_fold(word[0]) for word in found)
    spellings, (prefix, numbered) = _spellings(names), _numbering(names)
    fillers = _FILLERS | (_USERS if prefix in ("u", "user") else _ITEMS if prefix else _USERS | _ITEMS)
    # Beside full labels, a bare number is a rank or a score: "1. M4, 2. M5".
    if any(word == prefix and word not in _ITEMS | _USERS for word in words):
        numbered = {}

    def steps(start: int) -> Iterator[tuple[int, Words, int]]:
        if words[start] in fillers:
            # A word is skipped only where it cannot be a name.
            yield start + 1, (), 3 * words[start].isalpha() * (words[start] != "and")
        for name in numbered.get(words[start], ()):
            yield start + 1, (name,), 2
        for spelling, name, looseness in spellings.get(words[start], ()):
            if words[start : (end := start + len(spelling))] == spelling:
                exact = text[found[start].start() : found[end - 1].end()] == _tidy(name)
                yield end, (name,), 0 if exact else looseness

    best: dict[int, tuple[Cost, list[Words]]] = {0: ((0, 0), [()])}
    for start in range(len(words)):
        if start not in best:
            continue
        (loose, pieces), lists = best[start]
        for end, named, looseness in steps(start):
            cost = (loose + looseness, pieces + 1)
            longer = [tuple(dict.fromkeys(earlier + named)) for earlier in lists]
            if end not in best or cost < best[end][0]:
                best[end] = cost, longer
            elif cost == best[end][0]:
                best[end] = cost, list(dict.fromkeys(best[end][1] + longer))[:2]
    return [reading for reading in best[len(words)][1] if reading] if len(words) in best else []

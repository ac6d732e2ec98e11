"""Invented movies and viewers. No two share a first word, so that a short answer is never ambiguous."""

from random import Random

_FIRST_WORDS = [
    "Amber",
    "Borrowed",
    "Copper",
    "Distant",
    "Electric",
    "Frozen",
    "Glass",
    "Hollow",
    "Iron",
    "Jade",
    "Kindred",
    "Lunar",
    "Marble",
    "Northern",
    "Orange",
    "Paper",
    "Quiet",
    "Restless",
    "Salt",
    "Tin",
    "Upturned",
    "Velvet",
    "Winter",
    "Yellow",
]
_SECOND_WORDS = [
    "Almanac",
    "Bandit",
    "Carousel",
    "Detour",
    "Embassy",
    "Ferry",
    "Gondola",
    "Harbour",
    "Igloo",
    "Jukebox",
    "Kettle",
    "Lantern",
    "Meteor",
    "Nomad",
    "Orchard",
    "Parade",
    "Quarry",
    "Regatta",
    "Signal",
    "Tango",
    "Umbrella",
    "Voyage",
    "Walrus",
    "Zeppelin",
]
_VIEWERS = [
    "Amara",
    "Bruno",
    "Chen",
    "Dalia",
    "Emeka",
    "Freya",
    "Goran",
    "Hana",
    "Idris",
    "Jonas",
    "Kavya",
    "Lucia",
    "Mateo",
    "Noor",
    "Oskar",
    "Priya",
    "Quinn",
    "Rosa",
    "Sanjay",
    "Tomoko",
    "Uma",
    "Viktor",
    "Wanjiru",
    "Yusuf",
]


def plain_labels(items: int, users: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(f"M{n + 1}" for n in range(items)), tuple(f"U{n + 1}" for n in range(users))


def invented_labels(items: int, users: int, random: Random) -> tuple[tuple[str, ...], tuple[str, ...]]:
    words = zip(random.sample(_FIRST_WORDS, items), random.sample(_SECOND_WORDS, items), strict=True)
    return tuple(sorted(map(" ".join, words))), tuple(sorted(random.sample(_VIEWERS, users)))

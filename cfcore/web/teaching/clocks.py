"""Dates as staff type them, on the course's wall clock."""

from datetime import datetime, timedelta

import streamlit as st

from cfcore.course import dates


def clock_input(label: str, start: datetime) -> datetime:
    shown = dates.wall(start, dates.calendar().zone).replace(second=0, microsecond=0)
    typed = st.datetime_input(label, shown, step=timedelta(minutes=1), format="YYYY-MM-DD", width=220)
    return typed or shown


def instant_of(clock: datetime, was: datetime | None, deadline: bool = True) -> datetime:
    """A time left as it was keeps its instant, which the wall clock cannot always tell."""
    zone = dates.calendar().zone
    if was and dates.wall(was, zone).replace(second=0, microsecond=0) == clock:
        return was
    return dates.instant(clock.replace(second=59 if deadline else 0), zone)

"""The pictures that several pages share. Labels are escaped here, since Plotly reads markup in them."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Any

from cfcore.recommender.trace import Trace
from cfcore.sheet.rounding import fixed, rounded

Figure = dict[str, Any]
"""Plotly's JSON. The lab sends it as it is, and pages pass it to `show_chart`."""

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#8A8F98",
)
CLEAR = "rgba(0,0,0,0)"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED)

_FAINT = "rgba(138,143,152,0.2)"
_AXIS = {"fixedrange": True, "automargin": True, "gridcolor": _FAINT, "zerolinecolor": GREY}
_LONGEST_LABEL = 26


def label(text: str) -> str:
    """A user's text, safe and short enough for an axis."""
    return escape(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…", quote=False)


def signed(number: float) -> str:
    """+0.40, −1.00, and 0.00 with no sign."""
    return f"+{fixed(number)}" if rounded(number) > 0 else fixed(number)


def figure(data: Sequence[Any], height: int, **layout: Any) -> Figure:
    """Axes do not zoom, so that a finger on a chart still scrolls the page."""
    for axis in ("xaxis", "yaxis"):
        layout[axis] = _AXIS | layout.get(axis, {})
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": False,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal", "bgcolor": CLEAR},
        "dragmode": False,
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
    }
    return {"data": list(data), "layout": defaults | layout}


def named_axis(names: Sequence[str], **more: Any) -> dict[str, Any]:
    """Positions 0, 1, 2 ... with names, so that two equal or numeric names keep their own places."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names]}
    return ticks | {"showgrid": False, "zeroline": False, "ticks": "", "ticklabelstandoff": 4} | more


def waterfall(trace: Trace) -> Figure:
    """From the first part to the prediction, one bar for each push."""
    labels, amounts = [name for name, _ in trace.parts], [amount for _, amount in trace.parts]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": list(range(len(labels) + 1)),
        "x": [*amounts, 0],
        "measure": ["relative"] * len(labels) + ["total"],
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": BLUE}},
        "decreasing": {"marker": {"color": ORANGE}},
        "totals": {"marker": {"color": GREEN}},
        "connector": {"line": {"color": GREY, "width": 1}},
    }
    # A column of their own, where they add up as on paper and no short bar has to hold one.
    sums = [signed(amount) if at else fixed(amount) for at, amount in enumerate(amounts)]
    column = {"xref": "paper", "x": 1, "xanchor": "right", "xshift": 50, "showarrow": False}
    return figure(
        [bars],
        70 + (34 if len(labels) < 12 else 22) * len(labels),
        yaxis=named_axis([*labels, "Prediction"], range=[len(labels) + 0.5, -0.5]),
        annotations=[
            column | {"y": at, "text": text, "font": {"size": 14}}
            for at, text in enumerate([*sums, f"<b>{fixed(trace.prediction)}</b>"])
        ],
        margin={"l": 8, "r": 52, "t": 8, "b": 8},
    )


def trace_in_words(trace: Trace) -> str:
    parts = "".join(f"{name}: {fixed(amount)}. " for name, amount in trace.parts)
    return f"{parts}In all: {fixed(trace.prediction)}."


def arrows(tips: Mapping[str, tuple[float, float]], height: int = 260, **layout: Any) -> Figure:
    """Two vectors from the origin, with the angle between them marked."""
    (ax, ay), (bx, by) = tips.values()
    data: list[dict[str, Any]] = []
    if radius := 0.3 * min(math.hypot(ax, ay), math.hypot(bx, by)):
        start, turn = math.atan2(ay, ax), math.atan2(ax * by - ay * bx, ax * bx + ay * by)
        along = [start + turn * step / 24 for step in range(25)]
        data.append(
            {
                "type": "scatter",
                "x": [0, *(radius * math.cos(angle) for angle in along)],
                "y": [0, *(radius * math.sin(angle) for angle in along)],
                "mode": "none",
                "fill": "toself",
                "fillcolor": "rgba(138,143,152,0.35)",
                "hoverinfo": "skip",
            }
        )
    # Each name goes on the side away from the other arrow, so the two stay apart even when the arrows meet.
    sides = ("top", "bottom") if ay > by else ("bottom", "top")
    for (name, (x, y)), colour, side in zip(tips.items(), PALETTE, sides, strict=False):
        data.append(
            {
                "type": "scatter",
                "x": [0, x],
                "y": [0, y],
                "mode": "lines+markers+text",
                "text": ["", label(name)],
                "textposition": f"{side} center",
                "textfont": {"size": 14, "weight": 600},
                "cliponaxis": False,
                "line": {"color": colour, "width": 3},
                "marker": {
                    "symbol": "arrow" if x or y else "circle",
                    "angleref": "previous",
                    "size": [0, 14],
                    "color": colour,
                    "opacity": 1,
                    "line": {"width": 0},
                },
                "hoverinfo": "skip",
            }
        )
    plane = {"constrain": "domain", "showgrid": True, "zeroline": True}
    layout["xaxis"] = plane | layout.get("xaxis", {})
    layout["yaxis"] = plane | {"scaleanchor": "x"} | layout.get("yaxis", {})
    return figure(data, height, **layout)


def stacked(bars: Sequence[str], parts: Mapping[str, Sequence[float]]) -> Figure:
    """A bar for each name, built from labelled parts."""
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "y": list(range(len(bars))),
            "x": list(amounts),
            "text": [f"{label(name)}: {fixed(amount)}" for amount in amounts],
            "texttemplate": [fixed(amount) for amount in amounts],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textfont": {"color": "white" if colour == BLUE else "black"},
            "marker": {"color": colour},
            "hoverinfo": "text",
        }
        for (name, amounts), colour in zip(parts.items(), cycle(PALETTE))
    ]
    # A label too long for its part is left out, not shrunk, and the legend still names the part.
    return figure(
        data,
        80 + 44 * len(bars),
        barmode="relative",
        showlegend=True,
        uniformtext={"minsize": 11, "mode": "hide"},
        yaxis=named_axis(bars, autorange="reversed"),
    )


def lines(along: Sequence[str], series: Mapping[str, Sequence[float]], title: str, now: str) -> Figure:
    """A line for each name, with the place where things now stand marked."""
    data = [
        {
            "type": "scatter",
            "name": label(name),
            "x": list(range(len(along))),
            "y": list(heights),
            "mode": "lines+markers",
            "line": {"color": colour, "width": 3},
            "marker": {"symbol": symbol, "size": [13 if x == now else 7 for x in along]},
        }
        for (name, heights), colour, symbol in zip(
            series.items(), cycle(PALETTE), cycle(("circle", "square", "diamond", "triangle-up", "x"))
        )
    ]
    at = along.index(now)
    upright = {"type": "line", "yref": "paper", "x0": at, "x1": at, "y0": 0, "y1": 1, "layer": "below"}
    return figure(
        data,
        280,
        showlegend=True,
        xaxis=named_axis(along, title={"text": escape(title, quote=False)}),
        shapes=[upright | {"line": {"color": GREY, "dash": "dot", "width": 1}}],
    )


def tint(value: float, low: float, high: float) -> str:
    """A heatmap's colour for a value, as CSS. It is pale enough for text in either theme."""
    colour, deepest, end = (BLUE, 0.6, high) if value >= 0 else (ORANGE, 0.5, low)
    return f"{colour}{round(255 * deepest * min(abs(value / (end or 1)), 1)):02x}"

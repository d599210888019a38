"""Draws our time over the fastest peer's as a bar chart in SVG."""

import math
from html import escape

from report import Result

# In pixels.
_WIDTH = 720
_LEFT = 190
_RIGHT = 130
_TOP = 62
_BOTTOM = 28
_BAR = 14
_GAP = 10
_LEGEND_STEP = 90

_COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
_MAX_TICKS = 6


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def _bar(x: float, y: float, width: float, color: str) -> str:
    return (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{_BAR - 2}"'
        f' fill="{color}"/>'
    )


def _rule(x: float, bottom: float, color: str) -> str:
    return f'<path d="M{x:.0f} {_TOP - _GAP // 2}V{bottom:.0f}" stroke="{color}"/>'


def _ticks(largest: float) -> list[float]:
    step = 0.25
    while largest / step > _MAX_TICKS:
        step *= 2
    return [index * step for index in range(math.ceil(largest / step) + 1)]


def _legend(colors: dict[int, str]) -> list[str]:
    parts = [_text(_LEFT, 20, "WeldNN's time over the fastest peer's; less is better")]
    for index, (threads, color) in enumerate(colors.items()):
        x = _LEFT + index * _LEGEND_STEP
        label = f"{threads} thread{'s' if threads > 1 else ''}"
        parts += [_bar(x, 32, _BAR - 2, color), _text(x + _BAR + 2, 42, label)]
    return parts


def svg(results: list[Result]) -> str:
    """Leaves out the results that no peer has a time for."""
    groups: dict[str, list[tuple[int, float, str]]] = {}
    for result in results:
        if (timing := result.timing) and (ratio := timing.over_fastest):
            label = f"{ratio:.2f} {timing.fastest_peer}"
            name = str(result.model).removesuffix("@1x224x224")
            groups.setdefault(name, []).append((result.threads, ratio, label))
    counts = sorted({result.threads for result in results})
    colors = {count: _COLORS[i % len(_COLORS)] for i, count in enumerate(counts)}
    ticks = _ticks(max([1.0, *(bar[1] for bars in groups.values() for bar in bars)]))
    scale = (_WIDTH - _LEFT - _RIGHT) / ticks[-1]

    rows = []
    y = _TOP
    for name, bars in groups.items():
        rows.append(_text(_LEFT - 8, y + len(bars) * _BAR / 2 + 3, name, "end"))
        for threads, ratio, label in bars:
            rows.append(_bar(_LEFT, y, ratio * scale, colors[threads]))
            rows.append(_text(_WIDTH - _RIGHT + 10, y + _BAR - 4, label))
            y += _BAR
        y += _GAP

    grid = []
    for tick in ticks:
        x = _LEFT + tick * scale
        grid += [_rule(x, y, "#ddd"), _text(x, y + _BAR, f"{tick:g}", "middle")]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}"'
        f' height="{y + _BOTTOM}" font-family="sans-serif" font-size="12">',
        # So that it is legible on a dark page too.
        '<rect width="100%" height="100%" fill="#fff"/>',
        *_legend(colors),
        *grid,
        *rows,
        _rule(_LEFT + scale, y, "#000"),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"

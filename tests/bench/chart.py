"""The ratios that have an aim, as bars on a logarithmic scale."""

import math
from xml.sax.saxutils import escape

WIDTH, LEFT, TOP, ROW = 860, 400, 44, 26
TICKS = (1, 3, 10, 30, 100, 300)


def _x(ratio):
    return round(LEFT + (WIDTH - LEFT - 50) * math.log(max(ratio, 1), TICKS[-1]), 1)


def _text(x, y, words, anchor):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(x, top, bottom, colour, width):
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def draw(summaries):
    aimed = [each for each in summaries if each.first.reach and each.first.peer]
    bottom = TOP + ROW * len(aimed)
    title = "Times as fast as the peer in process. The black mark is the aim."
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(WIDTH / 2, 22, title, "middle"),
    ]
    for tick in TICKS:
        parts += [
            _line(_x(tick), TOP - 4, bottom, "#ddd", 1),
            _text(_x(tick), bottom + 16, str(tick), "middle"),
        ]
    for number, summary in enumerate(aimed):
        row, y, end = summary.first, TOP + ROW * number, _x(summary.ratio)
        parts += [
            _text(LEFT - 8, y + 14, f"{row.work}: {row.peer}", "end"),
            f'<path d="M{LEFT} {y + 10}H{end}" stroke="#4a90c8" stroke-width="16"/>',
            _line(_x(row.reach), y - 1, y + 21, "black", 2),
            _text(max(end, _x(row.reach)) + 6, y + 14, f"{summary.ratio:.1f}", "start"),
        ]
    size = f'width="{WIDTH}" height="{bottom + 28}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])

"""The main ratios, as bars on a logarithmic scale."""

import math
from xml.sax.saxutils import escape

WIDTH, LEFT, TOP, ROW = 860, 400, 44, 26
TICKS = (1, 3, 10, 30, 100, 300)


def _x(ratio):
    return round(LEFT + (WIDTH - LEFT - 50) * math.log(max(ratio, 1), TICKS[-1]), 1)


def _text(x, y, words, anchor):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(summaries):
    charted = [each for each in summaries if each.first.charted]
    bottom = TOP + ROW * len(charted)
    title = "Times as fast, network included, as the peer in process"
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(WIDTH / 2, 22, title, "middle"),
    ]
    for tick in TICKS:
        parts += [
            f'<path d="M{_x(tick)} {TOP - 4}V{bottom}" stroke="#ddd"/>',
            _text(_x(tick), bottom + 16, str(tick), "middle"),
        ]
    for number, summary in enumerate(charted):
        row, y, end = summary.first, TOP + ROW * number, _x(summary.ratio)
        parts += [
            _text(LEFT - 8, y + 14, f"{row.work}: {row.peer}", "end"),
            f'<path d="M{LEFT} {y + 10}H{end}" stroke="#4a90c8" stroke-width="16"/>',
            _text(end + 6, y + 14, f"{summary.ratio:.1f}", "start"),
        ]
    size = f'width="{WIDTH}" height="{bottom + 28}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])

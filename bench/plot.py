"""Draws the speed of JSON and of single operations as SVG."""

import math
from xml.sax.saxutils import escape

COLOURS = {
    "rtype": "#d55e00",
    "serde_json": "#8a929b",
    "sonic-rs": "#0072b2",
    "simd-json": "#e69f00",
    "bevy_reflect": "#009e73",
    "facet": "#cc79a7",
    "Go": "#56b4e9",
}
OPERATIONS = {
    "field/index": "field by index",
    "field/name": "field by name",
    "set/name": "set by name",
    "path/text": "string path",
    "path/prepared": "prepared path",
    "call/name": "call by name",
    "call/prepared": "prepared call",
    "cast/interface": "cast",
}
WIDTH, MARGIN, LABELS, BAR, ROW = 880, 24, 124, 11, 26
GROUP = 4 * BAR + 8


def text(x, y, words, style=""):
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def line(x1, y1, x2, y2, colour):
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def dot(x, y, peer):
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{COLOURS[peer]}" stroke="#fff"/>'


def heading(y, title, subtitle, peers):
    yield text(MARGIN, y, title, 'font-size="16" font-weight="600"')
    yield text(MARGIN, y + 19, subtitle, 'fill="#57606a"')
    x = WIDTH - MARGIN
    for peer in reversed(peers):
        x -= 26 + 6.5 * len(peer)
        yield dot(x + 8, y - 4, peer) + text(x + 17, y, peer)


def json_bars(top, rows, documents):
    """Two panels of bars: each library's speed as a multiple of serde_json's."""
    peers = ["rtype", "sonic-rs", "simd-json", "serde_json"]
    subtitle = "Speed on real documents, as a multiple of serde_json's. Longer is faster."
    yield from heading(top, "Typed JSON", subtitle, peers)

    def speed(work, document, peer):
        times = rows[f"{work}/{document}"]["times"]
        return times["serde_json"]["amount"] / times[peer]["amount"]

    works, panel = ["decode", "encode"], (WIDTH - 2 * MARGIN - LABELS) / 2
    fastest = max(speed(w, d, p) for w in works for d in documents for p in peers)
    for column, work in enumerate(works):
        x = MARGIN + LABELS + column * panel
        yield text(x, top + 46, work, 'font-weight="600"')
        for index, document in enumerate(documents):
            y = top + 56 + index * GROUP
            if column == 0:
                yield text(MARGIN, y + 2 * BAR + 4, document)
            for peer in peers:
                multiple = speed(work, document, peer)
                width = (panel - 56) * multiple / fastest
                size = f'width="{width:.1f}" height="{BAR - 2}"'
                yield f'<rect x="{x}" y="{y}" {size} fill="{COLOURS[peer]}"/>'
                yield text(x + width + 5, y + BAR - 3, f"{multiple:.1f}×", 'font-size="10"')
                y += BAR


def operation_dots(top, rows):
    """Each library's time for each operation, on a logarithmic axis."""
    times = {
        label: {peer: time["amount"] for peer, time in rows[case]["times"].items()}
        for case, label in OPERATIONS.items()
    }
    peers = [peer for peer in COLOURS if any(peer in row for row in times.values())]
    yield from heading(
        top, "Single operations", "Time on a logarithmic scale. Further left is faster.", peers
    )
    logs = [math.log10(time) for row in times.values() for time in row.values()]
    least, most = math.floor(min(logs)), max(logs)
    left, right, top = MARGIN + LABELS, WIDTH - MARGIN - 12, top + 34
    bottom = top + ROW * len(times)

    def place(time):
        return left + (right - left) * (math.log10(time) - least) / (most - least)

    for y in range(top, bottom, 2 * ROW):
        yield f'<rect y="{y}" width="{WIDTH}" height="{ROW}" fill="#f3f5f7"/>'
    for time in (10**power for power in range(least, math.floor(most) + 1)):
        yield line(place(time), top, place(time), bottom, "#d0d7de")
        yield text(place(time), bottom + 16, f"{time:g} ns", 'text-anchor="middle" fill="#57606a"')
    for index, (label, row) in enumerate(times.items()):
        y = top + ROW * (index + 0.5)
        yield text(MARGIN, y + 4, label)
        # Each library has a lane of its own, so that equal times do not hide each other.
        for peer, time in row.items():
            yield dot(place(time), y + 4 * (peers.index(peer) - (len(peers) - 1) / 2), peer)


def plot(rows, documents):
    middle = 124 + GROUP * len(documents)
    height = middle + 68 + ROW * len(OPERATIONS)
    shapes = "\n".join([*json_bars(34, rows, documents), *operation_dots(middle, rows)])
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img"
font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">
<title>The speed of rtype and its peers, for JSON and for single operations</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
{shapes}
</svg>
"""

#!/usr/bin/env python3
"""Writes the last measurements between the markers of README.md and docs/performance.md, and draws
docs/performance.svg. A block whose report is missing stays as it is."""

import json
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from plot import plot

ROOT = Path(__file__).resolve().parent.parent
README, PAGE = ROOT / "README.md", ROOT / "docs/performance.md"


def splice(file, name, text):
    between = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.DOTALL)
    page, count = between.subn(lambda _: f"\n{text.strip()}\n\n", file.read_text("utf-8"))
    if count != 1:
        sys.exit(f"{file} has no markers for {name}")
    file.write_text(page, "utf-8")


def amount(figure):
    return figure["amount"]


def listed(words):
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def peers(figures):
    return {peer: figure for peer, figure in figures.items() if peer != "rtype"}


def standing(section):
    """A line of the summary: the peers that rtype is ahead of and behind, and its weakest row."""
    means = peers(section["means"]).items()
    ahead = [f"{peer} {mean['text']}" for peer, mean in means if amount(mean) >= 1]
    behind = [f"{peer} {mean['text']}" for peer, mean in means if amount(mean) < 1]
    _, text, name, peer = min(
        (amount(speedup), speedup["text"], name.removeprefix("format/"), peer)
        for name, row in section["rows"].items()
        for peer, speedup in peers(row["speedups"]).items()
    )
    cells = [section["title"], ", ".join(ahead), ", ".join(behind), f"{peer} {text}, `{name}`"]
    return f"| {' | '.join(cells)} |"


def times(report):
    sections = report["sections"]
    for part in dict.fromkeys(section["part"] for section in sections):
        splice(PAGE, part, "".join(it["table"] for it in sections if it["part"] == part))
    heading = ["| work | ahead of | behind | weakest row |", "| --- | --- | --- | --- |"]
    splice(PAGE, "summary", "\n".join([*heading, *map(standing, sections), "", report["setting"]]))

    titled = {section["title"]: section for section in sections}
    decoded = titled["Decoding JSON"]["rows"]
    rows = decoded | titled["Encoding JSON"]["rows"] | titled["Single operations"]["rows"]
    documents = [name.split("/")[1] for name, row in decoded.items() if row["is_real"]]
    (ROOT / "docs/performance.svg").write_text(plot(rows, documents), "utf-8")

    libraries = list(peers(titled["Decoding JSON"]["means"]))
    lines = [
        f"| rtype's speed on {len(documents)} real documents, beside | {' | '.join(libraries)} |",
        "| --- " * (len(libraries) + 1) + "|",
    ]
    works = ["Decoding JSON", "Encoding JSON", "Pretty printing", "Decoding untyped JSON"]
    for title in [*works, "From a borrowed untyped value", "From an owned untyped value", "To an untyped value"]:
        means = titled[title]["means"]
        cells = [means[peer]["text"] if peer in means else "–" for peer in libraries]
        lines.append(f"| {title} | {' | '.join(cells)} |")

    def mean(title):
        return titled[title]["means"]["derived"]["text"]

    field, call = (rows[name]["times"]["rtype"]["text"] for name in ["field/name", "call/name"])
    singles = peers(titled["Single operations"]["means"]).items()
    singles = listed([f"{figure['text']} as fast as {peer}" for peer, figure in singles])
    read, write = (mean(f"The serde bridge, {way} with rmp-serde") for way in ["reading", "writing"])
    lines += [
        "",
        f"**Reflection** takes {field} for a field by name, and {call} for a call by name. Such"
        f" operations are {singles}. Beside derived code, deep equality runs at"
        f" {mean('Deep equality')}, and a serde format reads at {read} and writes at {write}.",
    ]
    splice(README, "times", "\n".join(lines))


def crates(report):
    splice(PAGE, "crates", report["table"])
    splice(
        README,
        "crates",
        f"**On {report['crates']} published crates**, with `Reflect` added beside serde's derives, it"
        f" reads at {report['read']} serde_json's speed and writes at {report['write']}. Single cases"
        f" range from {report['least']} to {report['most']}.",
    )


def build_cost(report):
    splice(PAGE, "build-cost", report["table"])
    figures = report["figures"]
    one, each = figures["size, for one struct"], figures["size, for each further struct"]
    lto = figures["size, for one struct, with LTO"]
    edit, clean = figures["release build, after an edit"], figures["debug build, clean"]
    splice(
        README,
        "build-cost",
        f"**JSON for one struct adds {one['rtype']}** to a stripped program ({lto['rtype']} with LTO),"
        f" and each further struct {each['rtype']}. With serde they add {one['serde']} ({lto['serde']})"
        f" and {each['serde']}, so {report['smaller']} With many structs, a release rebuild takes"
        f" {edit['share']} serde's time, and a clean debug build {clean['share']}.",
    )


def main():
    reports = {
        "bench/target/report/times.json": times,
        "bench/target/report/build-cost.json": build_cost,
        "target/adoption/report.json": crates,
        "bench/target/report/arm.md": lambda table: splice(PAGE, "arm", table),
    }
    for path, publish in reports.items():
        if (ROOT / path).exists():
            text = (ROOT / path).read_text("utf-8")
            publish(json.loads(text) if path.endswith(".json") else text)
        else:
            print(f"{path} is missing, so its figures stay as they are", file=sys.stderr)


if __name__ == "__main__":
    main()

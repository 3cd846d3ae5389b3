"""Draws the figures that `bench.mining --json` wrote."""

import argparse
import json
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from bench.timing import ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    rows = [row for row in json.loads(args.figures.read_text()) if row["peer"]][::-1]
    names, ours, theirs = ([row[key] for row in rows] for key in ("name", "seconds", "peer_seconds"))

    mpl.rcParams["svg.fonttype"] = "none"
    figure = Figure((7.5, 1.2 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.hlines(names, ours, theirs, color="#c8ccd2", zorder=1)
    axes.scatter(ours, names, color="#1f6feb", label="gspx")
    axes.scatter(theirs, names, color="#6e7781", marker="s", label="fastest peer")
    for name, mine, other in zip(names, ours, theirs, strict=True):
        axes.annotate(ratio(other / mine), (other, name), (8, 0), textcoords="offset points", va="center")
    axes.set(xscale="log", xlabel="seconds (logarithmic)", xlim=(min(ours) / 1.6, max(theirs) * 2.5))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(args.picture, metadata={"Date": None} if args.picture.suffix == ".svg" else None)


if __name__ == "__main__":
    main()

"""Writes clicks.csv: the made-up log of a subscription app, with a few habits planted in random clicks."""

import csv
import datetime as dt
import random
from pathlib import Path

PAGES = ["calendar", "help", "inbox", "profile", "settings"]
# Each step: its action, the chance that a user who took the step before takes it, and its usual seconds.
UPGRADE = [("pricing", 1, 20), ("checkout", 0.6, 45), ("card form", 0.85, 15), ("paid", 0.4, 150)]
EXPORT = [("search", 1, 20), ("open", 0.9, 10), ("export", 0.8, 30)]

Visit = list[tuple[str, int]]


def path(rng: random.Random, steps: list[tuple[str, float, int]]) -> Visit:
    taken = []
    for action, chance, seconds in steps:
        if rng.random() >= chance:
            break
        taken.append((action, seconds))
    return taken


def visits(rng: random.Random, is_team: bool) -> list[Visit]:
    """A user tends to cancel after a ticket that follows an error, and to stay after inviting someone."""
    found = [[(rng.choice(PAGES), 30)] for _ in range(rng.randint(2, 4))]
    for visit in found:
        if rng.random() < 0.45:
            visit += path(rng, rng.choice([UPGRADE, EXPORT]))
    risk = 0.25
    if rng.random() < 0.55:
        actions = rng.sample(["error", "ticket"], 2)
        found[0].append((actions[0], 40))
        found[-1].append((actions[1], 40))
        risk += 0.55 * (actions[0] == "error")
    if rng.random() < (0.65 if is_team else 0.2):
        found.insert(rng.randrange(len(found)), [("invite", 30)])
        risk = max(risk - 0.35, 0.02)
    if rng.random() < risk:
        found[-1].append(("cancel", 60))
    return found


def main() -> None:
    rng = random.Random(1)
    rows = []
    for number in range(1, 1201):
        is_team = rng.random() < 0.4
        time = dt.datetime(2025, 3, 1) + dt.timedelta(seconds=rng.randrange(30 * 86400))
        for visit in visits(rng, is_team):
            time += dt.timedelta(seconds=rng.randrange(3 * 3600, 6 * 86400))
            for action, seconds in visit:
                time += dt.timedelta(seconds=1 + round(seconds * rng.lognormvariate(0, 0.6)))
                rows.append((time, number, action, "team" if is_team else "solo"))
    with Path(__file__).with_name("clicks.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([("time", "user", "action", "plan"), *sorted(rows)])


if __name__ == "__main__":
    main()

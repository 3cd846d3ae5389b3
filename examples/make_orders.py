"""Writes orders.csv: a made-up shop log with a few habits planted in random purchases."""

import csv
import datetime as dt
import random
from pathlib import Path

OTHERS = ["batteries", "cable", "headphones", "keyboard", "lamp", "memory card", "paper", "speaker"]
# Each habit: the chance that a customer has it, and its steps as (chance, days since the last, products).
HABITS = [
    (0.40, [(1, 0, ["phone"]), (0.6, 20, ["charger"]), (0.3, 25, ["headphones"])]),
    (0.25, [(1, 0, ["phone", "case"]), (0.8, 14, ["charger"])]),
    (0.30, [(1, 0, ["printer", "paper"]), (0.8, 45, ["ink"]), (0.6, 45, ["ink"])]),
    (0.20, [(1, 0, ["laptop"]), (0.7, 7, ["mouse"])]),
]


def purchases(rng: random.Random, member: bool) -> list[tuple[int, str]]:
    bought = [(rng.randrange(300), rng.choice(OTHERS)) for _ in range(rng.randint(1, 3))]
    for chance, steps in HABITS:
        if rng.random() < chance:
            day = rng.randrange(200)
            for likelihood, wait, products in steps:
                day += rng.randint(1, wait) if wait else 0
                if rng.random() < (likelihood if member or "ink" not in products else 0.15):
                    bought += [(day, product) for product in products]
    return bought


def main() -> None:
    rng = random.Random(1)
    rows = []
    for number in range(1, 201):
        member = rng.random() < 0.5
        for day, product in purchases(rng, member):
            date = dt.date(2025, 1, 1) + dt.timedelta(day)
            rows.append((date, f"C{number:03}", product, "member" if member else "guest"))
    with Path(__file__).with_name("orders.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([("date", "customer", "product", "account"), *sorted(rows)])


if __name__ == "__main__":
    main()

"""Small cases with known answers. In "a+b c", a and b come together, and c comes later."""

# why, sequence, times, pattern, options, whether the sequence holds it
CONTAINS = [
    (
        "GSP paper, fig. 4: found only after the backward phase",
        "1+2 4+6 3 1+2 3 2+4 6",
        [10, 25, 45, 50, 65, 90, 95],
        "1+2 3 4",
        {"min_gap": 5, "max_gap": 30},
        True,
    ),
    (
        "GSP paper, fig. 4: an element spread over a window",
        "1+2 4+6 3 1+2 3 2+4 6",
        [10, 25, 45, 50, 65, 90, 95],
        "2+6",
        {"window": 7},
        True,
    ),
    (
        "the window is inclusive",
        "1+2 4+6 3 1+2 3 2+4 6",
        [10, 25, 45, 50, 65, 90, 95],
        "2+6",
        {"window": 5},
        True,
    ),
    (
        "the window is too narrow",
        "1+2 4+6 3 1+2 3 2+4 6",
        [10, 25, 45, 50, 65, 90, 95],
        "2+6",
        {"window": 4},
        False,
    ),
    ("min_gap is strict", "a b", [0, 5], "a b", {"min_gap": 5}, False),
    ("max_gap is inclusive", "a b", [0, 5], "a b", {"max_gap": 5}, True),
    (
        "max_gap runs from the start of one element to the end of the next",
        "a b c d",
        [0, 1, 3, 4],
        "a+b c+d",
        {"window": 1, "max_gap": 3},
        False,
    ),
    (
        "min_gap runs from the end of one element to the start of the next",
        "a b c d",
        [0, 1, 3, 4],
        "a+b c+d",
        {"window": 1, "min_gap": 2},
        False,
    ),
    ("max_span needs a later start", "a a b c", [0, 8, 9, 12], "a b c", {"max_span": 4}, True),
    (
        "max_span also bounds a single windowed element",
        "a b",
        [0, 3],
        "a+b",
        {"window": 5, "max_span": 2},
        False,
    ),
    (
        "the backward phase cascades to the first element",
        "a b a b c",
        [0, 2, 5, 7, 9],
        "a b c",
        {"max_gap": 2},
        True,
    ),
    ("a later start does not always help", "a b a b c", [0, 2, 3, 7, 9], "a b c", {"max_gap": 2}, False),
    ("elements may not interleave", "1 2 3 4", [1, 2, 3, 4], "1+3 2+4", {"window": 2}, False),
    ("two elements may not share a transaction", "1+2+3+4", [1], "1+2 3+4", {"window": 1}, False),
    ("two elements may not share a transaction", "1+2+3+4 5", [1, 2], "1+2 3+4+5", {"window": 1}, False),
    ("two windowed elements", "1 2 2+5 3 4", [1, 2, 3, 4, 5], "1+2 3+4", {"window": 1, "max_gap": 3}, False),
    ("two windowed elements", "1 2 2+5 3 4", [1, 2, 3, 4, 5], "1+2 3+4", {"window": 1, "max_gap": 4}, True),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "A B C D",
        {"max_gap": 2, "max_span": 6, "window": 1},
        True,
    ),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "A B+C+D A",
        {"max_gap": 2, "max_span": 6, "window": 1},
        False,
    ),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "A A+B+C+D A",
        {"max_gap": 2, "max_span": 6, "window": 1},
        False,
    ),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "B+C A+D B+C",
        {"max_gap": 2, "max_span": 6, "window": 1},
        False,
    ),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "A+B+C+D A+B+C+D",
        {"max_gap": 2, "max_span": 6, "window": 1},
        False,
    ),
    (
        "textbook exercise with all four constraints",
        "A+B C+D A+B C+D A+B C+D",
        [1, 2, 3, 4, 5, 6],
        "A C B D",
        {"max_gap": 2, "max_span": 6, "window": 1},
        True,
    ),
]

# why, frequent patterns, merged, kept, kept under max_gap
CANDIDATES = [
    (
        "GSP paper, fig. 3",
        "1+2 3, 1+2 4, 1 3+4, 1+3 5, 2 3+4, 2 3 5",
        "1+2 3+4, 1+2 3 5",
        "1+2 3+4",
        "1+2 3+4",
    ),
    (
        "textbook exercise",
        "1+2+3, 1+2 3, 1 2+3, 1+2 4, 1+3 4, 1+2+4, 2+3 3, 2+3 4, 2 3 3, 2 3 4",
        "1+2+3 3, 1+2+3 4, 1+2 3 3, 1+2 3 4, 1 2+3 3, 1 2+3 4",
        "1+2+3 4",
        "1+2+3 4",
    ),
    (
        "textbook example: pruning differs under max_gap",
        "1 2 3, 1 2+5, 1 5 3, 2 3 4, 2+5 3, 3 4 5, 5 3+4",
        "1 2 3 4, 1 2+5 3, 1 5 3+4, 2 3 4 5, 2+5 3+4",
        "1 2+5 3",
        "1 2 3 4, 1 2+5 3, 2 3 4 5",
    ),
]

# why, sequences, times, options, patterns with their supports
MINE = [
    (
        "textbook, five objects",
        "1+2+4 2+3 5, 1+2 2+3+4, 1+2 2+3+4 2+4+5, 2 3+4 4+5, 1+3 2+4+5",
        [[1, 2, 3], [1, 2], [1, 2, 3], [1, 2, 3], [1, 2]],
        {"min_support": 3},
        "1=4, 1 2=4, 1 2+3=3, 1 2+4=3, 1 3=3, 1 4=3, 1 5=3, 1+2=3, 1+2 2=3, 1+2 2+3=3, 1+2 3=3, 2=5, "
        "2 2=3, 2 2+3=3, 2 3=4, 2 3 5=3, 2 3+4=3, 2 4=3, 2 5=3, 2+3=3, 2+4=4, 3=5, 3 4=3, 3 4+5=3, 3 5=4, "
        "3+4=3, 4=5, 4 5=3, 4+5=3, 5=4",
    ),
    (
        "textbook: with max_gap, (2)(3)(5) is frequent though (2)(5) is not",
        "1+2+4 2+3 5, 1+2 2+3+4, 1+2 2+3+4 2+4+5, 2 3+4 4+5, 1+3 2+4+5",
        [[1, 2, 3], [1, 2], [1, 2, 3], [1, 2, 3], [1, 2]],
        {"min_support": 3, "max_gap": 1},
        "1=4, 1 2=4, 1 2+3=3, 1 2+4=3, 1 3=3, 1 4=3, 1+2=3, 1+2 2=3, 1+2 2+3=3, 1+2 3=3, 2=5, 2 2=3, "
        "2 2+3=3, 2 3=4, 2 3 5=3, 2 3+4=3, 2 4=3, 2+3=3, 2+4=4, 3=5, 3 4=3, 3 4+5=3, 3 5=4, 3+4=3, 4=5, "
        "4+5=3, 5=4",
    ),
    (
        "textbook: (2)(5) falls to two of five",
        "1+2+4 2+3 5, 1+2 2+3+4, 1+2 2+3+4 2+4+5, 2 3+4 4+5, 1+3 2+4+5",
        [[1, 2, 3], [1, 2], [1, 2, 3], [1, 2, 3], [1, 2]],
        {"min_support": 2, "max_gap": 1},
        "1=4, 1 2=4, 1 2 5=2, 1 2+3=3, 1 2+3 5=2, 1 2+3+4=2, 1 2+4=3, 1 3=3, 1 3 5=2, 1 3+4=2, 1 4=3, "
        "1+2=3, 1+2 2=3, 1+2 2 5=2, 1+2 2+3=3, 1+2 2+3 5=2, 1+2 2+3+4=2, 1+2 2+4=2, 1+2 3=3, 1+2 3 5=2, "
        "1+2 3+4=2, 1+2 4=2, 2=5, 2 2=3, 2 2 5=2, 2 2+3=3, 2 2+3 5=2, 2 2+3+4=2, 2 2+4=2, 2 3=4, 2 3 4=2, "
        "2 3 4+5=2, 2 3 5=3, 2 3+4=3, 2 3+4 4=2, 2 3+4 4+5=2, 2 3+4 5=2, 2 4=3, 2 4 4=2, 2 4 4+5=2, "
        "2 4 5=2, 2 5=2, 2+3=3, 2+3 5=2, 2+3+4=2, 2+4=4, 2+4 2=2, 2+4+5=2, 2+5=2, 3=5, 3 2=2, 3 2+4=2, "
        "3 2+4+5=2, 3 2+5=2, 3 4=3, 3 4+5=3, 3 5=4, 3+4=3, 3+4 4=2, 3+4 4+5=2, 3+4 5=2, 4=5, 4 2=2, "
        "4 4=2, 4 4+5=2, 4 5=2, 4+5=3, 5=4",
    ),
    (
        "GSP paper, fig. 2",
        "Ringworld Foundation Engineers+Second, Foundation+Ringworld Empire Engineers",
        [[1, 2, 15], [1, 20, 50]],
        {"min_support": 2},
        "Engineers=2, Foundation=2, Foundation Engineers=2, Ringworld=2, Ringworld Engineers=2",
    ),
    (
        "GSP paper, fig. 2, window",
        "Ringworld Foundation Engineers+Second, Foundation+Ringworld Empire Engineers",
        [[1, 2, 15], [1, 20, 50]],
        {"min_support": 2, "window": 7},
        "Engineers=2, Foundation=2, Foundation Engineers=2, Foundation+Ringworld=2, "
        "Foundation+Ringworld Engineers=2, Ringworld=2, Ringworld Engineers=2",
    ),
    (
        "GSP paper, fig. 2, window and max_gap",
        "Ringworld Foundation Engineers+Second, Foundation+Ringworld Empire Engineers",
        [[1, 2, 15], [1, 20, 50]],
        {"min_support": 2, "window": 7, "max_gap": 30},
        "Engineers=2, Foundation=2, Foundation+Ringworld=2, Ringworld=2",
    ),
    (
        "GSP paper, fig. 2, taxonomy",
        "Ringworld Foundation Engineers+Second, Foundation+Ringworld Empire Engineers",
        [[1, 2, 15], [1, 20, 50]],
        {
            "min_support": 2,
            "taxonomy": {
                "Foundation": ["Asimov"],
                "Empire": ["Asimov"],
                "Second": ["Asimov"],
                "Ringworld": ["Niven"],
                "Engineers": ["Niven"],
                "Asimov": ["SF"],
                "Niven": ["SF"],
            },
        },
        "Asimov=2, Asimov Asimov=2, Asimov Engineers=2, Asimov Niven=2, Asimov SF=2, Asimov+Niven=2, "
        "Engineers=2, Foundation=2, Foundation Asimov=2, Foundation Engineers=2, Foundation Niven=2, "
        "Foundation SF=2, Niven=2, Niven Asimov=2, Niven Asimov Engineers=2, Niven Asimov Niven=2, "
        "Niven Asimov SF=2, Niven Engineers=2, Niven Niven=2, Niven SF=2, Niven SF Engineers=2, "
        "Niven SF Niven=2, Niven SF SF=2, Ringworld=2, Ringworld Asimov=2, Ringworld Asimov Engineers=2, "
        "Ringworld Asimov Niven=2, Ringworld Asimov SF=2, Ringworld Engineers=2, Ringworld Niven=2, "
        "Ringworld SF=2, Ringworld SF Engineers=2, Ringworld SF Niven=2, Ringworld SF SF=2, SF=2, "
        "SF Asimov=2, SF Asimov Engineers=2, SF Asimov Niven=2, SF Asimov SF=2, SF Engineers=2, "
        "SF Niven=2, SF SF=2, SF SF Engineers=2, SF SF Niven=2, SF SF SF=2",
    ),
    (
        "SPADE paper",
        "C+D A+B+C A+B+F A+C+D+F, A+B+F E, A+B+F, D+G+H B+F A+G+H",
        [[10, 15, 20, 25], [15, 20], [10], [10, 20, 25]],
        {"min_support": 2},
        "A=4, A+B=3, A+B+F=3, A+F=3, B=4, B A=2, B+F=4, B+F A=2, D=2, D A=2, D B=2, D B A=2, D B+F=2, "
        "D B+F A=2, D F=2, D F A=2, F=4, F A=2",
    ),
    (
        "baskets within 30 days",
        "case+phone charger charger, case+phone charger, case+phone charger, "
        "phone case+phone charger charger, cable cable, charger phone",
        [[0, 10, 20], [0, 30], [0, 31], [0, 60, 65, 80], [0, 5], [0, 3]],
        {"min_support": 2, "max_span": 30},
        "case=4, case charger=3, case charger charger=2, case+phone=4, case+phone charger=3, "
        "case+phone charger charger=2, charger=5, charger charger=2, phone=5, phone charger=3, "
        "phone charger charger=2",
    ),
    ("the last level is reported", "a b, a b", [[1, 2], [1, 2]], {"min_support": 2}, "a=2, a b=2, b=2"),
    ("an item repeats", "a a x, a a y", [[1, 2, 3], [1, 2, 3]], {"min_support": 2}, "a=2, a a=2"),
    (
        "a basket, then an item",
        "p+q r, p+q r",
        [[1, 2], [1, 2]],
        {"min_support": 2},
        "p=2, p r=2, p+q=2, p+q r=2, q=2, q r=2, r=2",
    ),
    (
        "a sequence counts once",
        "a b a b, b",
        [[1, 2, 3, 4], [1]],
        {"min_support": 1, "max_items": 2},
        "a=1, a a=1, a b=1, b=2, b a=1, b b=1",
    ),
    (
        "the earliest match is not the one that extends",
        "a b b c, a b b c",
        [[0, 1, 2, 4], [0, 1, 2, 4]],
        {"min_support": 2, "max_gap": 2},
        "a=2, a b=2, a b b=2, a b b c=2, a b c=2, b=2, b b=2, b b c=2, b c=2, c=2",
    ),
    (
        "min_gap skips the first match",
        "a b b, a b b",
        [[0, 1, 5], [0, 1, 5]],
        {"min_support": 2, "min_gap": 3},
        "a=2, a b=2, b=2, b b=2",
    ),
    (
        "a rare item still takes up its position",
        "p x q, p q",
        [[1, 2, 3], [1, 2]],
        {"min_support": 2, "max_gap": 1},
        "p=2, q=2",
    ),
    (
        "times in epoch milliseconds",
        "a b, a b",
        [[1700000000000, 1700000000900], [1700000000000, 1700000001000]],
        {"min_support": 2, "max_gap": 1000},
        "a=2, a b=2, b=2",
    ),
    ("nothing is frequent", "a, b", [[1], [1]], {"min_support": 2}, ""),
]

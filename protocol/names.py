"""The wire's names and defaults, apart from its validation, which clients need not spend time importing."""

CANCEL = "$/cancelRequest"
ALIVE = "$/alive"
SOLUTION = "solve/solution"
PROGRESS = "taquin/progress"

TEXTBOOK_HEURISTICS = ("zero", "misplaced")
HEURISTICS = ("manhattan", "linear-conflict", "pattern-db", *TEXTBOOK_HEURISTICS)
OPTIONS_BY_SOLVER = {
    "auto": (),
    "rows": (),
    "fringe": (),
    "astar": ("heuristic",),
    "weighted-astar": ("heuristic", "weights"),
    "beam": ("heuristic", "width"),
    "idastar": ("heuristic",),
}
SOLVERS = tuple(OPTIONS_BY_SOLVER)
METRICS = ("single", "multi")
PRIORITIES = ("interactive", "background")
TIERS = ("standard", "best")

SOLVE_SECONDS = 2.0
HINT_SECONDS = 0.05
REVIEW_SECONDS = 2.0
SCRAMBLE_SECONDS = 10.0

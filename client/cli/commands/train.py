"""Hands over to a trainer, which reads the arguments itself."""

from taquin.client.cli.output import help_style

EXAMPLES = """
taquin train 4x6 --minutes 10 --output weights
taquin train windows --help
taquin train staged --help
"""


def forward(argv: list[str]) -> int:
    if argv[:1] == ["staged"]:
        from taquin.solvers.training.staged.command import main as train_staged

        return train_staged(argv[1:])
    if argv[:1] == ["windows"]:
        from taquin.solvers.training.windows.command import main as train_windows

        return train_windows(argv[1:])
    from taquin.solvers.training.network.command import main as train_learned

    try:
        return train_learned(argv)
    finally:
        if "-h" in argv or "--help" in argv:
            print("", help_style(EXAMPLES)["epilog"], sep="\n")

"""Hands over to a trainer, which reads the arguments itself."""


def forward(argv: list[str]) -> int:
    if argv[:1] == ["staged"]:
        from taquin.solvers.staged import train as staged

        return staged.main(argv[1:])
    from taquin.solvers.learned import train as learned

    return learned.main(argv)

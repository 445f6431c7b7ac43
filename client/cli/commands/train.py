"""Hands over to a trainer, which reads the arguments itself."""


def forward(argv: list[str]) -> int:
    if argv[:1] == ["staged"]:
        from taquin.solvers.staged.train import main as train_staged

        return train_staged(argv[1:])
    from taquin.solvers.learned.train import main as train_learned

    return train_learned(argv)

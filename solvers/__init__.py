"""The searches. `Solver` runs them in the caller's own process. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

__all__ = ["Solver"]

if TYPE_CHECKING:
    from taquin.solvers.runtime.solver import Solver
else:

    def __getattr__(name: str) -> object:
        """The daemon and the command line import parts of this package, and should not pay for the rest."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from taquin.solvers.runtime import solver

        return getattr(solver, name)

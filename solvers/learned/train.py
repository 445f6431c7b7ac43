"""The same command as `taquin train`."""

import sys

from taquin.solvers.training.network.command import main

if __name__ == "__main__":
    sys.exit(main())

"""`python -m taquin.client.cli`."""

import sys

from taquin.client.cli import main

if __name__ == "__main__":
    sys.exit(main())

"""Commands that measure taquin through a real daemon. Run `python -m benchmarks.NAME --help` in the checkout."""

"""One module a command. Its docstring heads its `--help`."""

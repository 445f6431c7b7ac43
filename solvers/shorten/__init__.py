"""Makes a finished solution shorter."""

"""Tables of look-alike tiles, which bound the slides left."""

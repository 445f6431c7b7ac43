"""Short solutions for boards without a network of their own, by a beam that places one tile at a time."""

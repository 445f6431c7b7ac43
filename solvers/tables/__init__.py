"""Pattern databases: which ones a shape gets, how they are built, and the cache that keeps them."""

"""The plain data that plans and searches share."""

"""The methods that take time. Each is a generator that yields one plan after another, and returns the reply."""

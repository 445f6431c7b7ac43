"""The trainer of the learned beam's networks."""

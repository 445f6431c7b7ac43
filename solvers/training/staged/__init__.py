"""The trainer of the staged beam's score."""

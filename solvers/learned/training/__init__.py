"""The parts of the trainer. No search imports them."""

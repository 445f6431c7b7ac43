"""The trainers of the beams' scores. No search imports them."""

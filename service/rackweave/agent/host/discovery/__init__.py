"""Finding the host's cards, and matching them to the fabric's devices."""

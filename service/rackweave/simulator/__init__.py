"""One simulated fabric, with the rules of a Liqid director."""

"""A rack file, and the steps that applying it takes."""

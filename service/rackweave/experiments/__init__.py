"""From a matrix to points, and from results to findings. No database, clock or driver."""

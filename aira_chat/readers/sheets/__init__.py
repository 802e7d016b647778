"""Finding the price model in a sheet: which cell is the total, which are usage and which are prices."""

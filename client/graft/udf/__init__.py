"""Graph programs: defining them in a cell or a file, and running them."""

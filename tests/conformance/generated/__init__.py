"""Small networks and rules, generated from a seed, and judged against the live edit."""

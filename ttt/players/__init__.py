"""What a player is, and the ways to make one. NumPy only."""

"""The game itself: boards, positions, their symmetries and their values. NumPy only."""

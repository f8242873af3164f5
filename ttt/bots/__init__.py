"""Someone else's program, as a player."""

"""Odd jobs that know nothing of how the game is played: paths, bars, notation and drawing."""

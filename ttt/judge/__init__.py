"""Judging players: one game, exact odds, the audit, and sampled games."""

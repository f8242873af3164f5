"""Asking someone's code for moves, and finding out how far its answers can be trusted."""

"""Running the notebooks, keeping their results and making their pages."""

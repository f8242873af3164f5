"""A reader's own function, rule, model or table: checked, and believed no further than is safe."""

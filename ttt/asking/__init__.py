"""Getting moves out of someone's code, dict or model, and learning how far to trust them."""

"""Fine-tune the papers' reference systems. Only `train` imports this."""

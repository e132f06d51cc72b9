"""Fine-tune the papers' reference systems. Only the train command imports this."""

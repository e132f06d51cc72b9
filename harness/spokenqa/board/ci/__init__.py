"""What the GitHub workflows run. They only call these, so that the logic can be tested."""

"""The peers. Each module runs in their environment, and prints its figures as JSON."""

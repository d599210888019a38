"""The benchmark of generating text."""

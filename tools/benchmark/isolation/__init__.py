"""What compiling in a helper process costs."""

"""The benchmark of quantized models."""

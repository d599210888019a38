"""The operator benchmark: small graphs, timed against ONNX Runtime."""

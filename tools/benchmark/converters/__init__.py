"""Converters for the peers that do not read ONNX.

Each is a module named after its peer, with a function
`convert(model, source, folder)` that writes the peer's files into the folder.
"""

# The kind of file that each does best with; export.py writes them all.
SOURCES = {"iree": ".onnx", "litert": ".pt2", "ncnn": ".pt"}

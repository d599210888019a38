"""How the models are made.

A recipe is a module with a function `network(model)`, which returns a
`pytorch.Network`. One that does not go through PyTorch's exporters also has
`write_onnx(model)`, which writes the file and returns inputs for it.
"""

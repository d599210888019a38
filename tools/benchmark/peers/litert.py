"""LiteRT with XNNPACK, which is behind Chromium's WebNN on the CPU."""

from ai_edge_litert.interpreter import Interpreter

from accuracy import Array
from models import Model
from peers import Inference

_IMAGE_RANK = 4


def load(model: Model, threads: int) -> Inference:
    # XNNPACK is the default delegate, and uses float16 only when told to.
    interpreter = Interpreter(
        str(model.peer_folder("litert") / "model.tflite"),
        num_threads=threads,
        experimental_default_delegate_latest_features=True,
    )
    interpreter.allocate_tensors()
    # The signature's names tell the order, which the bare tensors need not keep.
    signature = interpreter.get_signature_runner()
    sources, results = signature.get_input_details(), signature.get_output_details()
    del signature  # The interpreter refuses to run while anything refers to it.

    for position, array in enumerate(model.load_inputs().values()):
        if array.ndim == _IMAGE_RANK:
            array = array.transpose(0, 2, 3, 1)
        source = sources[f"args_{position}"]
        # The converter narrows integers to 32 bits.
        interpreter.set_tensor(source["index"], array.astype(source["dtype"], "C"))
    outputs = {
        name: results[f"output_{position}"]["index"]
        for position, name in enumerate(model.outputs)
    }

    def infer() -> dict[str, Array]:
        interpreter.invoke()
        return {name: interpreter.get_tensor(index) for name, index in outputs.items()}

    return infer

"""ncnn on the CPU, with its 16-bit storage and arithmetic off."""

import ncnn
import numpy as np

from accuracy import Array
from models import Model
from peers import Inference
from process import BenchmarkError


def _open(model: Model, threads: int) -> ncnn.Net:
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = False
    net.opt.use_fp16_packed = False
    net.opt.use_fp16_storage = False
    net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_packed = False
    net.opt.use_bf16_storage = False
    folder = model.peer_folder("ncnn")
    param, weights = str(folder / "model.param"), str(folder / "model.bin")
    if net.load_param(param) != 0 or net.load_model(weights) != 0:
        raise BenchmarkError("ncnn does not load what pnnx made")
    return net


def _to_mat(array: Array) -> ncnn.Mat:
    if len(array) != 1:
        raise BenchmarkError("pnnx converts for a batch of one")
    # It leaves the batch dimension out, and its integers have 32 bits.
    sample = array[0].astype(np.int32 if array.dtype.kind == "i" else np.float32)
    return ncnn.Mat(sample).clone()


def load(model: Model, threads: int) -> Inference:
    net = _open(model, threads)
    inputs = [_to_mat(array) for array in model.load_inputs().values()]
    names = list(model.outputs)

    def infer() -> dict[str, Array]:
        outputs = {}
        with net.create_extractor() as extractor:
            for position, mat in enumerate(inputs):
                extractor.input(f"in{position}", mat)
            for position, name in enumerate(names):
                status, mat = extractor.extract(f"out{position}")
                if status != 0:
                    raise BenchmarkError(f"ncnn fails with status {status}")
                outputs[name] = np.asarray(mat)[np.newaxis]
        return outputs

    return infer

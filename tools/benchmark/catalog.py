"""The models that have a name of their own. Any other name is a classifier's."""

from dataclasses import dataclass

from accuracy import TOLERANCE


@dataclass(frozen=True)
class Entry:
    recipe: str  # A module in recipes/.
    from_pytorch: bool = True  # Or else the recipe writes the ONNX file itself.
    tolerance: float = TOLERANCE


CLASSIFIER = Entry("classifiers")

NAMED = {
    "minilm": Entry("minilm", False),
    # Its activations are float16 too. That is 5e-4 for each rounding, and engines
    # differ in which of the several hundred results they round.
    "minilm-fp16": Entry("minilm", False, 1e-2),
    # Activations are rounded to 8 bits 24 times. A difference in float32's last
    # bit can move one by a whole step, and each later rounding amplifies that:
    # ONNX Runtime's own optimization levels differ by 0.11 on this input. So the
    # check finds only gross faults.
    "minilm-quantized": Entry("minilm", False, 0.2),
    "minilm-q4": Entry("minilm", False),
    "vit": Entry("pretrained"),
    "distilgpt2": Entry("pretrained"),
    "whisper-encoder": Entry("pretrained"),
    "wav2vec2": Entry("pretrained"),
    "hifigan": Entry("vocoder"),
    "mc3_18": Entry("video"),
    "r2plus1d_18": Entry("video"),
    "s3d": Entry("video"),
    "unet": Entry("unet"),
    "matmul-float32": Entry("matmul", False),
    "matmul-float16": Entry("matmul", False),
    "matmul-int8": Entry("matmul", False),
    "matmul-int4": Entry("matmul", False),
}

DEFAULT = [
    "resnet18",
    "resnet50",
    "densenet121",
    "mobilenet_v2",
    "efficientnet_b0",
    "minilm",
    "vit",
]

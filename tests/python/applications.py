"""Uses a package that is built on ONNX Runtime, and prints its answer as JSON.

Usage: applications.py NAME
"""

import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image, ImageDraw, ImageFont


def page(lines, size):
    image = Image.new("RGB", size, "white")
    font = ImageFont.load_default(30)
    for i, line in enumerate(lines):
        ImageDraw.Draw(image).text((12, 10 + 70 * i), line, "black", font)
    return image


def rapidocr():
    from rapidocr import RapidOCR

    result = RapidOCR()(
        np.array(page(["Fused kernels run fast", "Invoice 20481"], (420, 150)))
    )
    return {
        "words": list(result.txts),
        "numbers": [*result.scores, *result.boxes.ravel()],
    }


def magika():
    from magika import Magika

    root = Path(__file__).parents[2]
    files = [root / name for name in ("README.md", "package.json", "tools/lint")]
    results = Magika().identify_paths([*files, Path(__file__)])
    return {
        "words": [str(x.output.label) for x in results],
        "numbers": [x.score for x in results],
    }


def ddddocr():
    """Its default model is quantized."""
    from ddddocr import DdddOcr

    picture = io.BytesIO()
    page(["k7m4"], (110, 56)).save(picture, "png")
    return {
        "words": [
            DdddOcr(show_ad=False, beta=beta).classification(picture.getvalue())
            for beta in (False, True)
        ],
        "numbers": [],
    }


def nudenet():
    """It finds nothing on a page of text, so its model's own output is compared."""
    from nudenet import NudeDetector

    detector, outputs = NudeDetector(), []
    run = detector.onnx_session.run
    detector.onnx_session.run = lambda *given: outputs.append(run(*given)) or outputs[0]
    found = detector.detect(np.array(page(["Nothing here"], (320, 200))))
    return {
        "words": [x["class"] for x in found],
        "numbers": outputs[0][0].ravel()[::97],
    }


def fastembed():
    from fastembed import TextEmbedding

    name = "sentence-transformers/all-MiniLM-L6-v2"
    embedder = TextEmbedding(name, specific_model_path=os.environ["MINILM"])
    texts = ["A short one.", "A sentence that is a good deal longer than the first."]
    return {"words": [], "numbers": np.ravel(list(embedder.embed(texts)))}


def piper():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    files = (hf_hub_download("rhasspy/piper-voices", name + x) for x in ("", ".json"))
    without_noise = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    text = "Fused kernels run fast. And so does a second, longer sentence."
    chunks = PiperVoice.load(*files).synthesize(text, without_noise)
    sounds = [x.audio_float_array for x in chunks]
    return {
        "words": [len(x) for x in sounds],
        "numbers": np.concatenate(sounds).reshape(-1, 256).std(axis=1),
    }


if __name__ == "__main__":
    answer = globals()[sys.argv[1]]()
    answer["engine"] = onnxruntime.InferenceSession.__module__.partition(".")[0]
    print(json.dumps(answer, default=lambda numbers: numbers.tolist()))

"""Transcribes up to 30 seconds of English speech: a WAV file of 16 bits at 16 kHz.

Usage: python examples/transcribe.py FOLDER FILE.wav    # It needs transformers.

The folder is what this makes:
    optimum-cli export onnx -m openai/whisper-tiny FOLDER
"""

import sys
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from transformers import WhisperProcessor

import weldnn

RATE, SECONDS, MAX_TOKENS = 16000, 30, 440
START = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


def read_samples(path: str) -> NDArray[np.float32]:
    with wave.open(path) as file:
        if (file.getsampwidth(), file.getframerate()) != (2, RATE):
            raise wave.Error(f"it must have 16 bits at {RATE} Hz")
        if file.getnframes() > SECONDS * RATE:
            raise wave.Error(f"it is longer than {SECONDS} seconds")
        numbers = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        mono = numbers.reshape(-1, file.getnchannels()).mean(1)
    return np.asarray(mono / 2**15, np.float32)


def transcribe(folder: Path, samples: NDArray[np.float32]) -> str:
    processor = WhisperProcessor.from_pretrained(folder)
    encoder = weldnn.InferenceSession(folder / "encoder_model.onnx")
    decoder = weldnn.InferenceSession(folder / "decoder_model_merged.onnx")
    features = processor(samples, sampling_rate=RATE, return_tensors="np")
    (sound,) = encoder.run(None, {"input_features": features.input_features})

    cache = {
        x.name: np.zeros(
            [n if isinstance(n, int) else 0 for n in (1, *x.shape[1:])], np.float32
        )
        for x in decoder.get_inputs()
        if x.name.startswith("past")
    }
    names = [name.replace("past_key_values", "present") for name in cache]
    ids = processor.tokenizer.convert_tokens_to_ids(START)
    for step in range(MAX_TOKENS):
        feed = {
            "input_ids": [ids[-1:] if step else ids],
            "encoder_hidden_states": sound,
            "use_cache_branch": [step > 0],
        }
        logits, *present = decoder.run(["logits", *names], feed | cache)
        for name, new in zip(cache, present, strict=True):
            # Only the first step computes the keys and values of the sound.
            if step == 0 or ".decoder." in name:
                cache[name] = new
        ids.append(int(logits[0, -1].argmax()))
        if ids[-1] == processor.tokenizer.eos_token_id:
            break
    return str(processor.decode(ids, skip_special_tokens=True)).strip()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        print(transcribe(Path(sys.argv[1]), read_samples(sys.argv[2])))
    except (wave.Error, EOFError, FileNotFoundError) as error:
        sys.exit(f"{sys.argv[2]}: {str(error) or 'it is cut short'}")

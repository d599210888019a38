"""Runs a model with WeldNN's CLI."""

import os
import subprocess

import numpy as np
import onnx

TIME_LIMIT_SECONDS = 60


class RefusedError(Exception):
    """The CLI has said why it does not run the model."""


class CrashError(Exception):
    """The CLI has ended in any other way without results, or not at all."""


def run(model, feeds, folder):
    """The outputs. The files stay in `folder`."""
    onnx.save(model, folder / "model.onnx")
    command = [os.environ["WELDNN_CLI"], "run", folder / "model.onnx", "--no-cache"]
    command += ["--output-dir", folder]
    for name, array in feeds.items():
        np.save(folder / f"{name}.npy", array)
        command += ["--input", f"{name}={folder / name}.npy"]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CrashError(f"no end after {TIME_LIMIT_SECONDS} s") from None
    message = done.stderr.strip()
    if done.returncode == 1 and message:
        raise RefusedError(message.rpartition("model.onnx: ")[2])
    if done.returncode != 0:
        raise CrashError(f"exit status {done.returncode}: {message}")
    return [np.load(folder / f"{output.name}.npy") for output in model.graph.output]

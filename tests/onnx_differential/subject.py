"""Runs a model with WeldNN's CLI."""

import os
import re
import subprocess

import numpy as np
import onnx

TIME_LIMIT_SECONDS = 60


class RefusedError(Exception):
    """The CLI has said why it does not run the model."""


class CrashError(Exception):
    """The CLI has ended in any other way without results, or not at all."""


def call(*arguments):
    command = [os.environ["WELDNN_CLI"], *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CrashError(f"no end after {TIME_LIMIT_SECONDS} s") from None
    message = done.stderr.strip()
    if done.returncode == 1 and message:
        raise RefusedError(re.sub(r".*model\.(onnx|weld): ", "", message))
    if done.returncode != 0:
        raise CrashError(f"exit status {done.returncode}: {message}")


def save(model, folder):
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def compile_open(source, sizes, folder):
    """A .weld file that is tuned for these sizes, and leaves open all that it can."""
    settled = {name for name, size in sizes.items() if size == 0}
    while True:
        flags = []
        for name, size in sizes.items():
            flags += ["--dim" if name in settled else "--hint", f"{name}={size}"]
        try:
            call("compile", source, "-o", folder / "model.weld", *flags)
        except RefusedError as error:
            asked = set(re.findall(r"--dim (\w+)=", str(error))) - settled
            if not asked:
                raise
            settled |= asked
        else:
            return folder / "model.weld"


def run(file, feeds, outputs, folder):
    """The outputs of these names. The files stay in `folder`."""
    flags = ["--no-cache", "--output-dir", folder]
    for name, array in feeds.items():
        np.save(folder / f"{name}.npy", array)
        flags += ["--input", f"{name}={folder / name}.npy"]
    call("run", file, *flags)
    return [np.load(folder / f"{name}.npy") for name in outputs]

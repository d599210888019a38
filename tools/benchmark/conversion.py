"""Keeps a model in each peer's own format, in a folder beside its ONNX file."""

import sys
import tempfile
from pathlib import Path

import converters
import environments
from models import Model
from process import HERE, BenchmarkError, run
from stamp import Stamp


def _convert(peer: str, model: Model, refusal: Path) -> None:
    python = environments.peer_python(peer)
    with tempfile.TemporaryDirectory() as scratch:
        source = model.onnx
        if converters.SOURCES[peer] != source.suffix:
            source = Path(scratch, "model").with_suffix(converters.SOURCES[peer])
            run(sys.executable, HERE / "export.py", model, model.exporter, source)
        try:
            run(python, HERE / "convert.py", peer, model, model.exporter, source)
        except BenchmarkError as error:
            # A converter can take minutes to fail, so that is remembered too.
            refusal.write_text(str(error))


def ensure_converted(peer: str, model: Model) -> None:
    if peer not in converters.SOURCES:
        return
    folder = model.peer_folder(peer)
    recipe = [HERE / "converters" / f"{peer}.py", environments.peer_file(peer)]
    stamp = Stamp.of(folder / "recipe", recipe)
    refusal = folder / "refusal.txt"
    if not stamp.is_current():
        print(f"Converting {model} to {folder}", file=sys.stderr)
        stamp.clear_folder()
        _convert(peer, model, refusal)
        stamp.write()
    if refusal.exists():
        raise BenchmarkError(
            f"{refusal.read_text()}\n"
            f"All of this is in {refusal}; delete its folder to try again."
        )

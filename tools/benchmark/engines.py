"""Opens an ONNX file in WeldNN's Python package or in a peer's."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from accuracy import Array

Run = Callable[[dict[str, Array]], list[Array]]


def open_session(
    engine: str,
    path: Path,
    threads: int,
    use_cache: bool = False,
    precision: str = "f32",
) -> Any:
    """For those with ONNX Runtime's interface."""
    if engine == "onnxruntime":
        from peers import onnxruntime

        return onnxruntime.open_session(path, threads)
    import weldnn

    options: Any = weldnn.SessionOptions(
        intra_op_num_threads=threads, use_cache=use_cache
    )
    options.precision = precision
    return weldnn.InferenceSession(path, options)


def open_sessions(
    engine: str, paths: list[Path], threads: int, use_cache: bool
) -> list[Any]:
    """For the models of one job, which are called in turn."""
    if engine == "onnxruntime" and len(paths) > 1:
        from peers import onnxruntime

        return onnxruntime.open_together(paths, threads)
    return [open_session(engine, path, threads, use_cache) for path in paths]


def open_engine(
    engine: str,
    path: Path,
    threads: int,
    use_cache: bool = False,
    precision: str = "f32",
) -> Run:
    if engine == "openvino":
        from peers.openvino import new_request

        request = new_request(path, threads, precision=precision)
        return lambda feed: list(
            request.infer(feed, share_inputs=True, share_outputs=True).values()
        )
    session = open_session(engine, path, threads, use_cache, precision)
    return lambda feed: list(session.run(None, feed))

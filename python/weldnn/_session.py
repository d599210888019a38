"""A model that is ready to run, with the face of ONNX Runtime's session."""

import html
import os
import statistics
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weldnn import _native, errors
from weldnn._arrays import Array, to_input
from weldnn._binding import IOBinding
from weldnn._options import RunOptions, SessionOptions
from weldnn._providers import CPU, ProviderOptions, Providers, check_providers
from weldnn._seed import Seed
from weldnn._values import OrtValue, onnx_type_name

if TYPE_CHECKING:
    from weldnn._graph import Graph


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. An open size is its name, or None if it has none."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    domain: str
    description: str
    graph_name: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


@dataclass(frozen=True)
class KernelProfile:
    kind: str
    operators: list[str]
    flops: int
    bytes: int
    milliseconds: float


class InferenceSession:
    """Opens an ONNX model, by its path or its bytes, a graph, or a `.weld` file."""

    def __init__(
        self,
        path_or_bytes: "str | bytes | os.PathLike[str] | Graph",
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: ProviderOptions | None = None,
        **kwargs: Any,
    ) -> None:
        check_providers(providers, provider_options)
        self._options = sess_options or SessionOptions()
        self._model_path: str | None = None
        model: str | bytes | _native.Graph
        if isinstance(path_or_bytes, str | os.PathLike):
            model = self._model_path = os.fsdecode(path_or_bytes)
        elif isinstance(path_or_bytes, bytes):
            model = path_or_bytes
        elif hasattr(path_or_bytes, "_graph"):
            model = path_or_bytes._graph
        else:
            raise TypeError(
                f"a model is a path, bytes or a Graph, and no {type(path_or_bytes).__name__}"
            )
        self._session = _native.open_session(model, self._options, to_input, Seed.value)

        inputs, optional, outputs, fields, custom = _native.describe(self._session)
        self._inputs, self._optional, self._outputs = (
            [self._node_arg(*port) for port in ports]
            for ports in (inputs, optional, outputs)
        )
        self._metadata = ModelMetadata(*fields, dict(custom))

    def _node_arg(
        self, name: str, data_type: str | None, shape: list[int | str | None] | None
    ) -> NodeArg:
        sizes = self._options._sizes
        settled = [sizes.get(x, x) if isinstance(x, str) else x for x in shape or []]
        return NodeArg(name, onnx_type_name(data_type), settled)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Array]:
        """Gives the outputs that are named, or with no names all."""
        if run_options is not None and run_options.terminate:
            raise errors.Fail("the run's terminate flag is set")
        return _native.run(self._session, output_names, input_feed, run_options)

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Array], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Calls `callback(outputs, user_data, error)` on another thread."""
        feed = dict(input_feed)

        def work() -> None:
            try:
                outputs, message = self.run(output_names, feed, run_options), ""
            except Exception as error:
                outputs, message = [], str(error)
            callback(outputs, user_data, message)

        threading.Thread(target=work).start()

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        return [
            OrtValue(x)
            for x in self.run(output_names, input_dict_ort_values, run_options)
        ]

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        if iobinding._session is not self:
            raise errors.InvalidArgument("the binding belongs to another session")
        iobinding._run(run_options)

    def get_inputs(self) -> list[NodeArg]:
        return self._inputs

    def get_outputs(self) -> list[NodeArg]:
        return self._outputs

    def get_overridable_initializers(self) -> list[NodeArg]:
        return self._optional

    def get_modelmeta(self) -> ModelMetadata:
        return self._metadata

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        return [CPU]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {CPU: {}}

    def set_providers(
        self,
        providers: Providers | None = None,
        provider_options: ProviderOptions | None = None,
    ) -> None:
        check_providers(providers, provider_options)

    def enable_fallback(self) -> None:
        """Has no effect: there is one provider."""

    def disable_fallback(self) -> None:
        """Has no effect: there is one provider."""

    def end_profiling(self) -> str:
        """There is no file to name; see `profile`."""
        return ""

    def profile(
        self, input_feed: Mapping[str, Any], runs: int = 10
    ) -> list[KernelProfile]:
        """Each kernel in order, with its median time over so many runs."""
        if runs < 1:
            raise errors.InvalidArgument(f"runs is {runs}, but must be at least 1")
        samples = [_native.profile(self._session, input_feed) for _ in range(runs)]
        times = ([kernel[-1] / 1e6 for kernel in sample] for sample in samples)
        medians = map(statistics.median, zip(*times, strict=True))
        return [
            KernelProfile(kind, operators, flops, size, ms)
            for (kind, operators, flops, size, _), ms in zip(
                samples[0], medians, strict=True
            )
        ]

    def _count_compiles(self) -> int:
        """How many programs its calls have needed."""
        return _native.count_compiles(self._session)

    def _repr_html_(self) -> str:
        """A notebook's picture of what fused, in the program that ran last."""
        title = Path(self._model_path or "model").name
        page = _native.draw(self._session, title.encode(errors="replace").decode())
        if page is None:
            return "<p>Its sizes are open. Run it once to see its kernels.</p>"
        # A frame keeps the page's style out of the notebook.
        return (
            f'<iframe sandbox srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 40em; border: 0"></iframe>'
        )

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(
            "a session cannot be pickled; open one in each process, or fork"
        )

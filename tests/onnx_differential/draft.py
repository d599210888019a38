"""A model while it is drawn, and the vocabulary that operators are drawn in."""

import random
from typing import NamedTuple

import numpy as np
import onnx
from elements import F32, I4, I64, U4, WEIGHTS, code, random_array
from onnx import TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"
# Mostly small, but some reach a vector's body and its tail.
SIZES = (1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 9, 17)
MAX_ELEMENTS = 600


class MisfitError(Exception):
    """The operator cannot be drawn at this opset, or after this value."""


class Value(NamedTuple):
    name: str
    dtype: np.dtype
    shape: tuple | None  # None if shape inference cannot tell.

    @property
    def rank(self):
        return len(self.shape)


def require(condition):
    if not condition:
        raise MisfitError


class Draft:
    """A chain of nodes, each of which reads the result of the one before."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rng = np.random.default_rng(seed)
        self.opset = self.pick(self.int(7, 26), self.int(18, 26))
        self.fed_share = self.pick(0, 0.5, 0.5, 1, 1)
        self.op = None  # The one that is being drawn.
        self.nodes = []
        self.leaves = {}  # Arrays by name.
        self.fed = set()  # The leaves that are inputs, and not initializers.
        self.settings = set()  # The leaves that decide a shape or an axis.
        self.names = {}  # Of the open axes, by an input's name and the axis.
        self.results = {}  # Values by name.
        self.outputs = []

    # Choices.

    def int(self, low, high):
        return self.random.randint(low, high)

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share=0.5):
        return self.random.random() < share

    def maybe(self, *choices):
        """One of them, or None to leave an attribute or input out."""
        return self.pick(*choices) if self.chance(0.65) else None

    def flag(self):
        return self.maybe(0, 1, 1)

    def signed(self, axis, rank):
        return axis - rank if self.opset >= 11 and self.chance(0.4) else axis

    def axis(self, rank):
        return self.signed(self.int(0, rank - 1), rank)

    def axes(self, rank, least=1):
        chosen = self.random.sample(range(rank), self.int(least, rank))
        return [self.signed(axis, rank) for axis in chosen]

    def shape(self, rank):
        while True:
            shape = tuple(self.pick(*SIZES) for _ in range(rank))
            if np.prod(shape) <= MAX_ELEMENTS:
                return shape

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        if self.chance():
            return tuple(shape)
        tail = shape[self.int(0, len(shape)) :]
        return tuple(size if self.chance(0.7) else 1 for size in tail)

    def dtype(self, index=0, among=WEIGHTS):
        """One that the operator's input of this index takes."""
        allowed = self.schema.inputs[index].types
        types = [
            dtype
            for dtype in among
            if f"tensor({TensorProto.DataType.Name(code(dtype)).lower()})" in allowed
        ]
        require(types)
        return self.random.choices(types, [WEIGHTS.get(t, 1) for t in types])[0]

    # Tensors.

    def given(self, values, dtype=I64, fed_share=None):
        array = np.asarray(values).astype(dtype)
        name = f"x{len(self.leaves)}"
        self.leaves[name] = array
        share = self.fed_share if fed_share is None else fed_share
        if dtype not in (I4, U4) and self.chance(share):
            self.fed.add(name)
        return Value(name, array.dtype, array.shape)

    def setting(self, values, dtype=I64):
        """An operand that exporters nearly always give as a constant."""
        if values is None:
            return None
        value = self.given(values, dtype, 0.1)
        self.settings.add(value.name)
        return value

    def tensor(self, dtype, shape, finite=False):
        return self.given(random_array(self.rng, dtype, shape, finite), dtype)

    def optional(self, dtype, shape, finite=False):
        return self.tensor(dtype, shape, finite) if self.chance() else None

    def uniform(self, dtype, shape, low, high):
        return self.given(self.rng.uniform(low, high, shape), dtype)

    def indices(self, shape, low, end, dtype=I64):
        return self.given(self.rng.integers(low, end, shape), dtype)

    def operand(self, least=0, most=4, among=WEIGHTS, finite=False):
        """The last node's result, or else a leaf, of a rank in this range."""
        if not self.nodes:
            shape = self.shape(self.int(least, most))
            return self.tensor(self.dtype(among=among), shape, finite)
        last = self.results[self.nodes[-1].output[0]]
        require(last.shape is not None and last.dtype in among and not finite)
        require(least <= last.rank <= most and np.prod(last.shape) <= MAX_ELEMENTS)
        self.dtype(among=[last.dtype])
        return last

    def first(self, shape, among=WEIGHTS, finite=False):
        """A leaf, for an operator that is particular about it."""
        require(not self.nodes)
        return self.tensor(self.dtype(among=among), shape, finite)

    # Nodes.

    @property
    def schema(self):
        require(onnx.defs.has(self.op, self.opset))
        return onnx.defs.get_schema(self.op, self.opset)

    def has(self, attribute):
        return attribute in self.schema.attributes

    def add(self, *inputs, outputs=(True,), **options):
        """Adds a node of `op`, with the outputs that are marked true.

        An option becomes an attribute or an input, whichever has its name at
        this opset, and is dropped if neither does.
        """
        schema = self.schema
        formal = [parameter.name.lower() for parameter in schema.inputs]
        slots = dict(enumerate(inputs))
        attributes = {}
        for name, value in options.items():
            if value is None:
                continue
            if name in schema.attributes:
                require(not isinstance(value, Value) and value != [])
                attributes[name] = value
            elif name in formal:
                slots[formal.index(name)] = self.as_input(value)
        inputs = [slots.get(i) for i in range(max(slots, default=-1) + 1)]
        self.append(inputs, outputs[: schema.max_output], attributes)

    def as_input(self, value):
        if isinstance(value, Value):
            return value
        is_float = any(isinstance(item, float) for item in np.ravel(value).tolist())
        return self.setting(value, F32 if is_float else I64)

    def append(self, inputs, outputs, attributes, domain="", result=None):
        """`result` is the type and shape, where ONNX cannot infer them."""
        prefix = f"y{len(self.nodes)}_"
        names = [f"{prefix}{i}" if wanted else "" for i, wanted in enumerate(outputs)]
        inputs = [value.name if value else "" for value in inputs]
        for listed in (inputs, names):
            while listed and not listed[-1]:
                listed.pop()
        node = helper.make_node(self.op, inputs, names, domain=domain, **attributes)
        values = [Value(names[0], *result)] if result else self.infer(node)
        if self.nodes and self.chance(0.85):
            self.outputs = [name for name in self.outputs if name not in inputs]
        self.nodes.append(node)
        self.results |= {value.name: value for value in values}
        self.outputs += [value.name for value in values]

    def infer(self, node):
        """Also makes sure that ONNX allows the node."""
        names = [name for name in node.input if name]
        types = {name: self.info(name).type for name in names}
        data = {
            name: numpy_helper.from_array(self.leaves[name], name)
            for name in names
            if name in self.leaves
        }
        try:
            inferred = onnx.shape_inference.infer_node_outputs(
                self.schema, node, types, data, opset_imports=self.opsets()
            )
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
            raise MisfitError from None
        values = []
        for name in filter(None, node.output):
            require(name in inferred)
            tensor = inferred[name].tensor_type
            known = tensor.HasField("shape") and all(
                dim.HasField("dim_value") for dim in tensor.shape.dim
            )
            shape = tuple(dim.dim_value for dim in tensor.shape.dim) if known else None
            require(shape is None or 0 < np.prod(shape) <= 20 * MAX_ELEMENTS)
            dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            values.append(Value(name, dtype, shape))
        return values

    # The model.

    def value(self, name):
        if name in self.results:
            return self.results[name]
        return Value(name, self.leaves[name].dtype, self.leaves[name].shape)

    def info(self, name):
        value = self.value(name)
        return helper.make_tensor_value_info(name, code(value.dtype), value.shape)

    def opsets(self):
        return [helper.make_opsetid("", self.opset), helper.make_opsetid(MICROSOFT, 1)]

    def used_leaves(self):
        read = {name for node in self.nodes for name in node.input}
        return {name: array for name, array in self.leaves.items() if name in read}

    def feeds(self):
        return {k: array for k, array in self.used_leaves().items() if k in self.fed}

    def model(self, nodes, leaves, outputs, names=None):
        """The model of these parts, and the values of its inputs.

        `names` are those of the axes that it leaves open.
        """
        names = names or {}
        feeds = {name: array for name, array in leaves.items() if name in self.fed}
        inputs = [
            helper.make_tensor_value_info(
                name,
                code(array.dtype),
                [names.get((name, i), size) for i, size in enumerate(array.shape)],
            )
            for name, array in feeds.items()
        ]
        constants = [
            numpy_helper.from_array(array, name)
            for name, array in leaves.items()
            if name not in feeds
        ]
        graph = helper.make_graph(nodes, "drawn", inputs, outputs, constants)
        return helper.make_model(
            graph, opset_imports=self.opsets(), ir_version=11
        ), feeds

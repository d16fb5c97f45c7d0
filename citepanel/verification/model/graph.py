"""DeBERTa-v3 as an ONNX graph, made from its published weights.

Not every publisher gives an ONNX file, and exporting one would need PyTorch. The graph reads one
pair at a time, so it has no padding and no mask. It stays in 32-bit floats: 8-bit weights moved
the logits by whole units, for half as much speed again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Array = NDArray[Any]
Value = str | Array
"""The name of a node's output, or a constant."""

_OPSET, _IR_VERSION = 20, 9
_ALIGNED_AFTER = 8
"""The number of layers after which tokens are compared. Later ones know little but the label."""


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """The sizes of the network, from the model's config.json."""

    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float
    position_buckets: int
    max_position_embeddings: int


def distances(shape: ModelConfig, tokens: int) -> dict[str, Array]:
    """Returns the graph's inputs that say how far apart each two tokens are, in buckets."""
    apart = np.arange(tokens)[:, None] - np.arange(tokens)
    near, size = shape.position_buckets // 2, np.maximum(np.abs(apart), 1)
    steps = np.log(size / near) / np.log((shape.max_position_embeddings - 1) / near)
    bucket = np.where(size <= near, apart, np.sign(apart) * (np.ceil(steps * (near - 1)) + near))
    there, back = (
        np.clip(sign * bucket + shape.position_buckets, 0, 2 * shape.position_buckets - 1)
        for sign in (1, -1)
    )
    first, last = there.min(), there.max()
    inputs = {"there": there - first, "back": back - first, "first": [first], "end": [last + 1]}
    return {name: np.asarray(value, np.int64) for name, value in inputs.items()}


def serialised(shape: ModelConfig, weights: Callable[[str], Array]) -> bytes:
    """Returns the graph from `embedded` tokens and their `distances` to logits and token states."""
    builder = _Builder(shape, weights)
    outputs = builder.network()
    tensor = helper.make_tensor_value_info
    inputs = [
        tensor("embedded", TensorProto.FLOAT, ["tokens", shape.hidden_size]),
        *(tensor(name, TensorProto.INT64, ["tokens", "tokens"]) for name in ("there", "back")),
        *(tensor(name, TensorProto.INT64, [1]) for name in ("first", "end")),
    ]
    results = [tensor(name, TensorProto.FLOAT, [None, None]) for name in outputs]
    model = helper.make_model(
        helper.make_graph(builder.nodes, "deberta", inputs, results),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    while builder.constants:  # One at a time, so that the weights are not in memory thrice.
        name, values = builder.constants.popitem()
        model.graph.initializer.append(numpy_helper.from_array(values, name))
    return bytes(model.SerializeToString())


def _whole(*numbers: int) -> Array:
    return np.array(numbers, np.int64)


class _Builder:
    def __init__(self, shape: ModelConfig, weights: Callable[[str], Array]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: dict[str, Array] = {}
        self._shape, self._weights = shape, weights
        self._heads = shape.num_attention_heads
        self._width = shape.hidden_size // self._heads
        # A score is the sum of three products: see `_attention`.
        self._scale = (3 * self._width) ** -0.5
        table = weights("deberta.encoder.rel_embeddings.weight")
        centred = table - table.mean(1, keepdims=True)
        normal = centred / np.sqrt(table.var(1, keepdims=True) + shape.layer_norm_eps)
        gain, bias = self._pair("deberta.encoder.LayerNorm")
        self._relative = normal * gain + bias

    def network(self) -> list[str]:
        states = [self._normal("embedded", "deberta.embeddings.LayerNorm")]
        there, back = (
            self._op("Expand", name, _whole(self._heads, 1, 1)) for name in ("there", "back")
        )
        for layer in range(self._shape.num_hidden_layers):
            queried = states[-1]
            if layer == self._shape.num_hidden_layers - 1:  # The label needs only the first token.
                queried, there, back = (
                    self._op("Slice", value, _whole(0), _whole(1), _whole(axis))
                    for axis, value in enumerate((queried, there, back))
                )
            name = f"deberta.encoder.layer.{layer}"
            seen = self._attention(f"{name}.attention.self", queried, states[-1], there, back)
            mixed = self._output(seen, queried, f"{name}.attention.output")
            wide = self._op("Gelu", self._dense(mixed, f"{name}.intermediate.dense"))
            states.append(self._output(wide, mixed, f"{name}.output"))
        pooled = self._op("Gelu", self._dense(states[-1], "pooler.dense"))
        return [self._dense(pooled, "classifier"), states[_ALIGNED_AFTER]]

    def _attention(self, name: str, queried: str, every: str, there: str, back: str) -> str:
        """Sums three scores: content with content, content with distance, distance with content."""
        query = self._by_head(self._dense(queried, f"{name}.query_proj", self._scale))
        key = self._by_head(self._dense(every, f"{name}.key_proj"))
        value = self._by_head(self._dense(every, f"{name}.value_proj"))
        content = self._op("MatMul", query, self._turned(key))
        forward = self._by_distance(query, f"{name}.key_proj", 1, there)
        backward = self._turned(self._by_distance(key, f"{name}.query_proj", self._scale, back))
        shares = self._op("Softmax", self._op("Sum", content, forward, backward), axis=-1)
        seen = self._op("Transpose", self._op("MatMul", shares, value), perm=[1, 0, 2])
        return self._op("Reshape", seen, _whole(-1, self._shape.hidden_size))

    def _by_distance(self, tokens: str, name: str, scale: float, apart: str) -> str:
        weight, bias = self._pair(name)
        table = ((self._relative @ weight.T + bias) * scale).reshape(-1, self._heads, self._width)
        needed = self._op("Slice", table.transpose(1, 2, 0), "first", "end", _whole(2))
        return self._op("GatherElements", self._op("MatMul", tokens, needed), apart, axis=2)

    def _by_head(self, tokens: str) -> str:
        split = self._op("Reshape", tokens, _whole(-1, self._heads, self._width))
        return self._op("Transpose", split, perm=[1, 0, 2])

    def _turned(self, scores: str) -> str:
        return self._op("Transpose", scores, perm=[0, 2, 1])

    def _output(self, tokens: str, before: str, name: str) -> str:
        total = self._op("Add", self._dense(tokens, f"{name}.dense"), before)
        return self._normal(total, f"{name}.LayerNorm")

    def _dense(self, tokens: str, name: str, scale: float = 1) -> str:
        weight, bias = self._pair(name)
        return self._op("Add", self._op("MatMul", tokens, weight.T * scale), bias * scale)

    def _normal(self, tokens: str, name: str) -> str:
        epsilon = self._shape.layer_norm_eps
        return self._op("LayerNormalization", tokens, *self._pair(name), epsilon=epsilon)

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def _op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        output = f"{kind}{len(self.nodes)}"
        names = [
            value if isinstance(value, str) else f"{output}.{at}" for at, value in enumerate(inputs)
        ]
        given = zip(names, inputs, strict=True)
        self.constants |= {name: value for name, value in given if not isinstance(value, str)}
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

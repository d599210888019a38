// The graph of primitives that WebNN operators decompose into. Passes rewrite
// it, and kernels are regions of it.
//
// A node has one result. Nothing broadcasts by itself: a View does that. No
// node has a 4-bit type, and float16 is only moved and cast, never computed on.
//
// Extents may be open, and are at least 1 in each call. Those that must agree
// are the same formula, but for a Reshape's counts of elements.
//
// Primitives compare by all their attributes: numbers by their bits, and a
// constant's data and a loop's body by their addresses.

#ifndef WELDNN_GRAPH_PRIM_GRAPH_H_
#define WELDNN_GRAPH_PRIM_GRAPH_H_

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "base/dim.h"
#include "base/value_type.h"
#include "graph/prim/opcode.h"
#include "weldnn/buffer.h"
#include "weldnn/number.h"
#include "weldnn/tensor_type.h"

namespace weldnn::prim {

// An index into Graph::nodes.
using Id = int32_t;

struct Graph;

// The graph's input number `index`.
struct Input {
  int index;
  auto operator<=>(const Input&) const = default;
};

// Dense, row-major, and maybe unaligned.
struct Constant {
  Buffer data;
  std::strong_ordering operator<=>(const Constant& other) const;
  bool operator==(const Constant& other) const {
    return (*this <=> other) == 0;
  }
};

// `value` everywhere. It becomes an immediate in the code.
struct Splat {
  Number value;
  std::strong_ordering operator<=>(const Splat& other) const;
  bool operator==(const Splat& other) const { return (*this <=> other) == 0; }
};

// An open size everywhere, as int32 or int64.
struct Size {
  Dim value;
  auto operator<=>(const Size&) const = default;
};

// Each element's coordinate along `axis`, as int32 or int64.
struct Iota {
  int axis;
  auto operator<=>(const Iota&) const = default;
};

// All operands have the result's shape.
struct Elementwise {
  Opcode opcode;
  auto operator<=>(const Elementwise&) const = default;
};

// Transpose, slice, reverse and expand in one: a step along the result's axis i
// is `axes[i].step` steps along the operand's axis `axes[i].source`.
struct View {
  static constexpr int kBroadcast = -1;
  struct Axis {
    int source;  // Or kBroadcast. No two axes have the same source.
    int64_t step = 1;
    auto operator<=>(const Axis&) const = default;
  };
  std::vector<Axis> axes;
  Dims origin;  // In the operand, of the result's first element.
  // Whether it is whole (see views.h) in each call, although the formulas do
  // not show that: it gives extents the other formulas that they are equal to.
  bool conforms = false;
  auto operator<=>(const View&) const = default;
};

struct Reshape {
  auto operator<=>(const Reshape&) const = default;
};

struct Pad {
  enum class Mode : uint8_t { kConstant, kEdge, kReflection };
  Dims before;  // The result's shape gives the padding after.
  Mode mode = Mode::kConstant;
  Number value;
  std::strong_ordering operator<=>(const Pad& other) const;
  bool operator==(const Pad& other) const { return (*this <=> other) == 0; }
};

struct Concat {
  int axis;
  auto operator<=>(const Concat&) const = default;
};

// How numbers of a few `bits`, held as int8 or uint8, are packed in words of
// uint8 or uint32. A word holds neighbours along `axis`, the first in its
// lowest bits. With several `ways`, they are dealt in turn to so many equal
// parts of it.
struct Fields {
  int axis;
  int bits = 4;
  int ways = 1;

  int count(DataType words) const { return BitWidth(words) / bits; }
  // The lowest bit of a word's number `i`.
  int shift(DataType words, int i) const {
    return i % ways * (BitWidth(words) / ways) + i / ways * bits;
  }
  auto operator<=>(const Fields&) const = default;
};
// It takes one way only.
struct FromFields : Fields {};
struct ToFields : Fields {};

// (data, indices): result[i…] = data[i… with `axis` replaced by indices[i…]].
// The indices have the result's shape and are clamped to [0, extent).
struct Gather {
  int axis;
  auto operator<=>(const Gather&) const = default;
};

// (data, indices, updates): data, with updates written where Gather would read
// them. Of two updates to one place, the later in row-major order stays.
struct Scatter {
  int axis;
  auto operator<=>(const Scatter&) const = default;
};

// Combines along `axes` (ascending), which stay in the shape with extent 1.
struct Reduce {
  Opcode combine;  // kAdd, kMul, kMax or kMin.
  std::vector<int> axes;
  auto operator<=>(const Reduce&) const = default;
};

// The inclusive running sum along `axis`.
struct Scan {
  int axis;
  auto operator<=>(const Scan&) const = default;
};

// How a window slides along one spatial axis. With P phases, the result at
// q·P + p reads the operand at q·stride + phases[p].first + t·dilation for each
// t < phases[p].taps; taps outside the operand are left out. Only a transposed
// convolution has several phases, one for each step of its stride.
struct WindowAxis {
  struct Phase {
    int64_t first;
    int64_t taps;  // May be 0.
    auto operator<=>(const Phase&) const = default;
  };
  std::vector<Phase> phases;
  int64_t stride = 1;
  int64_t dilation = 1;  // Positive.

  int64_t phase_count() const { return static_cast<int64_t>(phases.size()); }
  int64_t max_taps() const;
  // All phases of q together read `reach()` positions from q·stride + first().
  int64_t first() const;
  int64_t reach() const;
  auto operator<=>(const WindowAxis&) const = default;
};

// Combines each window of [N,H,W,C]; an empty one gives the identity.
struct Pool {
  Opcode combine;  // kAdd or kMax.
  std::array<WindowAxis, 2> window;
  auto operator<=>(const Pool&) const = default;
};

// Conv and MatMul sum products of float32 or bfloat16 in float32. Those of
// int16, or of an 8-bit input with int8 weights, they sum in int32. Packed
// factors of fewer than 32 bits come in words of 32, so the depth of a packed
// operand counts words, and its panel has a word for each column.

// (input [N,H,W,C], filter [TH,TW,C/groups,O]) to [N,OH,OW,O]. Tap t of phase p
// lies at p·max_taps() + t along the filter's TH or TW.
struct Conv {
  std::array<WindowAxis, 2> window;
  int64_t groups = 1;
  // When not 0, the filter is packed as [panels,TH,TW,C/groups,panel], each
  // group's outputs filled up to whole panels.
  int64_t panel = 0;
  // When not 0, the side of the tile that Winograd's algorithm computes at
  // once. The packed filter is then transformed, and an axis of 3 taps has
  // winograd + 2.
  int winograd = 0;
  // How many of the input's first and last positions along each axis are known
  // to be padding that adds nothing.
  std::array<std::array<int64_t, 2>, 2> zeros = {};
  auto operator<=>(const Conv&) const = default;
};

// ([B…,M,K], [B…,K,N]) to [B…,M,N]. The second operand may instead be [K,N],
// and then serves the whole batch.
struct MatMul {
  // For integers that are scaled by blocks of the depth. The operands are then:
  enum Operand : uint8_t {
    kInput,      // [M,K] of int8 or int16.
    kWords,      // [panels,words,panel] of uint32: Fields, with a way for each
                 // factor in a word of the input.
    kZeros,      // [panels,K,panel], to be taken off the weights.
    kScales,     // [panels,K,panel]
    kRowScales,  // [M,K]
    kRowSums,    // [M,blocks], of the input.
    kOperands,
  };
  // The last four are float32, and the same throughout each block.
  struct Blocks {
    int64_t length = 0;  // 0 if there are none.
    int bits = 0;
    DataType weights = {};  // What the DotInstruction takes them for.
    auto operator<=>(const Blocks&) const = default;
  };

  // When not 0, the second operand is packed as [B…,panels,K,panel].
  int64_t panel = 0;
  Blocks blocks;
  auto operator<=>(const MatMul&) const = default;
};

// The parts of an attention: two matmuls whose operands all have the same B…,
// and between them a softmax along the last axis. Only elementwise nodes and
// reshapes lie between one part and the next, and nothing else reads them, so
// a few rows at a time can go through all three.
// (queries, keys)
struct Scores {
  auto operator<=>(const Scores&) const = default;
};
// (scores)
struct Softmax {
  auto operator<=>(const Softmax&) const = default;
};
// (weights, values)
struct Attention {
  // Up to so many queries read their keys in place.
  static constexpr int kFewQueries = 4;
  // After each part's columns come the sum of its weights, and their shift.
  static constexpr int kTotals = 2;

  // When not 0, the keys are cut into so many parts, which lie side by side in
  // the result. A part's weights are exp(score − shift), and are not divided by
  // their sum. The shift is finite, unless a score is +∞.
  int parts = 0;
  // Whether a row whose softmax is NaN, as one that sees no key, gives zeros.
  bool zeroes_nan_rows = false;
  auto operator<=>(const Attention&) const = default;
};

// (state, sequences…, invariants…): runs `body` once for each entry along the
// sequences' first axis. Its inputs are the state, that entry of each sequence,
// and the invariants; its one output is the next state. The result holds every
// state, the first included: [steps + 1, state's shape…].
struct Loop {
  std::shared_ptr<const Graph> body;
  int sequences;
  auto operator<=>(const Loop&) const = default;
};

// Each has a row in traits.cc, and rules in verify.cc.
using Primitive =
    std::variant<Input, Constant, Splat, Size, Iota, Elementwise, View, Reshape,
                 Pad, Concat, FromFields, ToFields, Gather, Scatter, Reduce,
                 Scan, Pool, Conv, MatMul, Scores, Softmax, Attention, Loop>;

inline constexpr int kNoOrigin = -1;

struct Node {
  Primitive primitive;
  std::vector<Id> operands;
  ValueType type;
  // The index of the WebNN node that this one is a part of.
  int origin = kNoOrigin;

  template <typename T>
  const T* As() const {
    return std::get_if<T>(&primitive);
  }
  template <typename... T>
  bool Is() const {
    return (std::holds_alternative<T>(primitive) || ...);
  }
  bool Is(Opcode opcode) const {
    return Is<Elementwise>() && As<Elementwise>()->opcode == opcode;
  }
  const Dims& shape() const { return type.shape; }
};

// By what they do to which operands. Their origins do not count.
std::strong_ordering Compare(const Node& a, const Node& b);

struct Graph {
  std::vector<Node> nodes;  // Each after its operands.
  std::vector<Id> outputs;

  const Node& operator[](Id id) const { return nodes[id]; }
  Id size() const { return static_cast<Id>(nodes.size()); }
};

// Those in types and attributes, and in the bodies of loops.
void CollectSymbols(const Node& node, Symbols& symbols);
void CollectSymbols(const Graph& graph, Symbols& symbols);
// Whether it has any. Its operands do not count.
bool IsOpen(const Node& node);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_GRAPH_H_

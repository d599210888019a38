// What the passes need to know of each primitive. The table in traits.cc does
// not compile until every primitive has a whole row.

#ifndef WELDNN_GRAPH_PRIM_TRAITS_H_
#define WELDNN_GRAPH_PRIM_TRAITS_H_

#include <cstdint>

#include "graph/prim/graph.h"
#include "graph/prim/kernel.h"

namespace weldnn::prim {

// What it takes to have a node's elements.
enum class Work : uint8_t {
  kNone,      // They are in memory, and no kernel computes them.
  kMovement,  // Only index arithmetic.
  kInline,    // A few instructions, within the loops of whoever reads them.
  kAnchor,    // Loops of its own, which a kernel is built around.
  kSteps,     // Kernels of its own.
};

// Which elements of its operands a node reads.
enum class Reads : uint8_t {
  kNothing,
  kInOrder,  // Its element n needs their element n, in row-major order.
  kSweep,    // Each once, as its own loops pass over them.
  kMapped,   // Those at positions that follow from its own.
  kGuarded,  // The same, but each at most once, and behind a test of bounds.
  kIndexed,  // Of the first, those that the second names. That one in order.
  kStaged,   // Each once, into scratch.
  kWindows,  // Each for several results.
};

// Which order of the axes a node works in.
enum class Layout : uint8_t {
  kAsGiven,
  kAny,  // The layout pass may permute them, and renumbers its attributes.
  kChannelLast,
};

// Which operands lie in the memory of a node's result; see aliasing.h.
enum class Holds : uint8_t {
  kNoOperand,
  kSlices,      // All, side by side along its axis.
  kOldValue,    // The first, which it then writes over.
  kFirstEntry,  // The first, as entry 0 along its first axis.
};

inline constexpr int kAnyOperands = -1;

struct Traits {
  int operands;
  Work work;
  Form form;  // Of the kernel, if it is the anchor.
  Reads reads;
  Layout layout;
  Holds holds;
  bool multiplies;  // It sums products; see contraction.h.
  bool slow;        // A vector of it takes many instructions.
  bool folds;       // The constant evaluator knows it, at least in some forms.
};

const Traits& TraitsOf(const Node& node);

inline bool IsMovement(const Node& node) {
  return TraitsOf(node).work == Work::kMovement;
}
inline bool IsAnchor(const Node& node) {
  return TraitsOf(node).work == Work::kAnchor;
}
inline bool HasLoops(const Node& node) {
  return IsAnchor(node) || TraitsOf(node).work == Work::kSteps;
}
inline bool ReadsInOrder(const Node& node) {
  return TraitsOf(node).reads == Reads::kInOrder;
}

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_TRAITS_H_

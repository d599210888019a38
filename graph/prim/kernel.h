// What the passes hand to code generation: a graph cut into kernels, each with
// its schedule as plain data.

#ifndef WELDNN_GRAPH_PRIM_KERNEL_H_
#define WELDNN_GRAPH_PRIM_KERNEL_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/constraint.h"
#include "base/dim.h"
#include "graph/prim/graph.h"

namespace weldnn::prim {

// Which emitter owns a kernel's loops.
enum class Form : uint8_t {
  kMap,     // No anchor: elementwise work and movement.
  kReduce,  // Any number of reductions over the same rows.
  kScan,
  kScatter,
  kWindow,  // A pool or a depthwise conv: the lanes are channels.
  kTiled,   // A conv or matmul, in register tiles.
  kWinograd,
  kAttention,
};

std::string_view Name(Form form);

// How a kernel of register tiles cuts up its result. A task computes one band
// of lines for one block of panels. A line is a row of a matmul or an
// attention, a row of pixels of a conv, or a Winograd tile.
struct Tiling {
  int rows = 0;  // Of the register tile, which is one panel wide.
  int64_t panel = 0;
  // No more than there are. If it is open, scratch may hold its upper bound.
  Dim band_lines = 0;
  Dim block_panels = 0;
  // When not 0, a deep matmul goes over its block once for each part of the
  // depth that has so many steps, with the sums waiting in scratch. A taller
  // band then fits in cache. The last part may be shorter.
  int64_t part_depth = 0;
  // Whether a task first computes its band of the input into scratch.
  bool staged = false;
  // Whether each panel of narrow weights is first widened into scratch.
  // Otherwise the tiles widen what they load.
  bool staged_weights = false;
  // Whether a row tile meets all panels before the next one starts. Otherwise a
  // panel meets all row tiles.
  bool rows_outermost = false;
  // When not 0, a call with up to so many open rows gets a tile of that height.
  int few_rows = 0;

  auto operator<=>(const Tiling&) const = default;
};

struct Schedule {
  Form form = Form::kMap;
  Dim tasks = 1;
  // Whether the tasks are worth sharing between threads: they are if it is
  // positive.
  Dim parallel = 0;
  Tiling tiling;

  auto operator<=>(const Schedule&) const = default;
};

struct Kernel {
  // Input i is the kernel's argument i, and the outputs are the next ones.
  Graph body;
  // Small values that are broadcast, and so are computed once, into scratch.
  std::vector<Id> hoisted;
  Schedule schedule;
};

// The first node whose loops the kernel is built around, or -1.
Id AnchorOf(const Graph& body);

// Equal kernels do the same.
std::strong_ordering Compare(const Kernel& a, const Kernel& b);

std::string ToString(const Kernel& kernel);

// Those of its body and its schedule.
void CollectSymbols(const Kernel& kernel, Symbols& symbols);

struct FusedGraph;

// Why an operator that reads a kernel's result is not computed in that kernel.
struct Refusal {
  int origin;
  std::string_view reason;
  friend auto operator<=>(const Refusal&, const Refusal&) = default;
};

// One step of a run: a kernel, or for a Loop the steps of its body.
struct Region {
  Kernel kernel;
  std::shared_ptr<const FusedGraph> loop_body;
  // The nodes of the whole graph that it reads and writes.
  std::vector<Id> inputs;
  std::vector<Id> outputs;
  std::vector<Refusal> refusals;
};

// No region computes a Concat, which only holds its operands; see aliasing.h.
struct FusedGraph {
  Graph graph;
  std::vector<Region> regions;  // In the order in which they run.
  // A name for each origin; empty in a loop.
  std::vector<std::string> operators;
  // By origin, for quantized layers that may not multiply integers.
  std::map<int, std::string_view> why_floats;
  // What a call's sizes must meet; empty in a loop.
  std::vector<Constraint> constraints;
};

std::string ToString(const FusedGraph& fused);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_KERNEL_H_

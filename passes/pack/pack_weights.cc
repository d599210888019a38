#include "passes/pack/pack_weights.h"

#include <algorithm>
#include <numeric>

#include "base/dim.h"
#include "base/element.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"
#include "passes/pack/blocks.h"
#include "passes/pack/panels.h"
#include "passes/pack/ranges.h"
#include "passes/pack/winograd.h"
#include "passes/pack/words.h"
#include "passes/schedule/cost_model.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// It leaves about half of a last tile spare, whatever the tile's height.
constexpr int64_t kTypicalRows = 123;

// `fill` is a scalar. One that only a call knows is an integer, and so wraps.
Id PadWith(prim::Builder& b, Id x, const Dims& before, const Dims& after,
           Id fill) {
  if (const auto* splat = b[fill].As<prim::Splat>())
    return b.Pad(x, before, after, splat->value);
  const Id shifted = b.Apply(prim::Opcode::kSub, {x, fill});
  const Id padded = b.Pad(shifted, before, after);
  return padded == shifted ? x : b.Apply(prim::Opcode::kAdd, {padded, fill});
}

// Pads and crops `x` so that the windows start at 0 and all lie inside it.
Id ExposePadding(prim::Builder& b, Id x, Id fill, prim::Conv& conv,
                 const Dims& result) {
  Dims before(4);
  Dims after(4);
  Dims needed(4);
  std::vector<int64_t> skipped(4);
  for (int axis = 1; axis <= 2; ++axis) {
    prim::WindowAxis& window = conv.window[axis - 1];
    const int64_t first = window.first();
    const Dim windows = RoundUp(CeilDiv(result[axis], window.phase_count()),
                                WinogradAxes(conv)[axis - 1].tile);
    needed[axis] = ReachOf(window, windows);
    before[axis] = std::max<int64_t>(-first, 0);
    after[axis] = Max(first + needed[axis] - b.shape(x)[axis], 0);
    skipped[axis] = std::max<int64_t>(first, 0);
    for (prim::WindowAxis::Phase& phase : window.phases) phase.first -= first;
    if (SplatValue(b[fill]) == 0)
      conv.zeros[axis - 1] = {before[axis].number(), LowerBound(after[axis])};
  }
  x = PadWith(b, x, before, after, fill);
  for (int axis = 1; axis <= 2; ++axis) {
    if (skipped[axis] > 0) x = b.Slice(x, axis, skipped[axis], needed[axis]);
  }
  return x;
}

// Packing at run time costs a trip through memory, which pays only if many rows
// use the result, or if the weights cannot be loaded as vectors otherwise.
bool IsWorthPacking(const prim::Graph& graph, const prim::Node& matmul,
                    const Target& target) {
  constexpr int64_t kManyRows = 24;
  const prim::Contraction work = ContractionOf(graph, matmul);
  return !HasContiguousRows(graph, matmul.operands[1]) ||
         (!StreamsOperands(graph, matmul) && Hint(work.rows()) >= kManyRows &&
          Hint(cost::kFloatBytes * work.depth * work.columns) >
              target.l1_bytes);
}

// Packs the conv or matmul `id` of a graph, which is `node` in the builder.
class Packer {
 public:
  Packer(prim::Builder& b, const prim::Node& node, const prim::Graph& graph,
         Id id, const std::vector<Kind>& kinds, const Target& target,
         const PackOptions& options)
      : b_(b),
        node_(node),
        graph_(graph),
        old_(graph[id]),
        kinds_(kinds),
        kind_(kinds[old_.operands[1]]),
        target_(target),
        options_(options),
        x_(node.operands[0]),
        w_(node.operands[1]) {}

  std::optional<Id> Run() {
    if (!IsFloat(node_.type.data_type)) return PackIntegers();
    if (node_.Is<prim::MatMul>() && kind_ == Kind::kVariable &&
        !IsWorthPacking(graph_, old_, target_))
      return std::nullopt;
    if (node_.Is<prim::MatMul>() && kind_ == Kind::kWidened) {
      const auto pack = [&](int64_t panel) {
        return PackFloats({0, 1, panel});
      };
      if (const std::optional<Id> blocks = PackBlocks(b_, node_, target_, pack))
        return blocks;
    }
    const DataType direct =
        GainsByBFloat16() ? DataType::kBFloat16 : DataType::kFloat32;
    const int winograd = options_.allow_winograd && kind_ == Kind::kConstant
                             ? Winograd(direct)
                             : 0;
    if (winograd > 0)
      return Product(x_, b_.Scalar(DataType::kFloat32, 0.0), w_, winograd);
    return Product(b_.Cast(x_, direct), b_.Scalar(direct, 0.0),
                   b_.Cast(w_, direct));
  }

 private:
  // Quantized weights would grow, and a lone channel would leave half a word.
  bool GainsByBFloat16() const {
    const prim::Node& source = b_[SkipViews(b_, w_)];
    const bool is_half = kind_ == Kind::kWidened &&
                         source.Is(prim::Opcode::kCast) &&
                         IsHalf(b_.data_type(source.operands[0]));
    return options_.allow_bfloat16 && target_.MultipliesBFloat16() &&
           (kind_ == Kind::kConstant || is_half) && b_.shape(w_).end()[-2] != 1;
  }

  int Winograd(DataType direct) const {
    return node_.Is<prim::Conv>()
               ? ChooseWinogradTile(graph_, old_, direct, target_)
               : 0;
  }

  int BatchAxes() const { return node_.Is<prim::Conv>() ? 0 : b_.rank(w_) - 2; }

  // The type of the input's bytes, if the target can multiply them exactly.
  std::optional<DataType> ByteFactors() const {
    const std::optional<DataType> type = target_.ByteFactors();
    if (!type || target_.FindDot(*type, DataType::kInt8)->sums !=
                     DotInstruction::Sums::kSaturating)
      return type;
    // A conv would lose Winograd's algorithm.
    const bool suits = node_.Is<prim::MatMul>() && FitsSevenBits(b_, w_);
    return suits ? type : std::nullopt;
  }

  Id PackIntegers() {
    const std::optional<DataType> type = ByteFactors();
    const bool is_constant = kind_ == Kind::kConstant;
    if (const std::optional<Bytes> input =
            type && is_constant ? AsBytes(b_, x_, *type) : std::nullopt) {
      if (FitsType(b_, w_, DataType::kInt8))
        return MultiplyBytes(*input, b_.Cast(w_, DataType::kInt8));
      const bool has_groups =
          node_.Is<prim::Conv>() && node_.As<prim::Conv>()->groups > 1;
      if (const std::optional<Bytes> weights =
              AsBytes(b_, w_, DataType::kInt8, {b_.rank(w_) - 1});
          weights && !has_groups)
        return Less(MultiplyBytes(*input, weights->values), SumsOfInput(),
                    weights->zero);
    }
    const bool is_small =
        is_constant && FitsNineBits(b_, x_) && FitsNineBits(b_, w_);
    return Product(x_, b_.Scalar(DataType::kInt16, 0), w_,
                   is_small ? Winograd(DataType::kInt16) : 0);
  }

  // The input keeps its zero point, which is taken off the sums.
  Id MultiplyBytes(const Bytes& input, Id weights) {
    const Id zero = b_.Reshape(input.zero, {});
    const Id sums = Product(input.values, zero, weights);
    std::vector<int> depth(b_.rank(w_) - 1 - BatchAxes());
    std::iota(depth.begin(), depth.end(), BatchAxes());
    return Less(sums,
                b_.Reduce(prim::Opcode::kAdd,
                          b_.Cast(weights, DataType::kInt32), depth),
                zero);
  }

  // What weights of 1 would give.
  Id SumsOfInput() {
    const Id sums = b_.Reduce(prim::Opcode::kAdd, b_.Cast(x_, DataType::kInt32),
                              {b_.rank(x_) - 1});
    if (!node_.Is<prim::Conv>()) return sums;
    ValueType type = node_.type;
    type.shape.back() = 1;
    return b_.Add(prim::Pool{prim::Opcode::kAdd, WindowOf(node_)}, {sums},
                  type);
  }

  // sums − count · zero
  Id Less(Id sums, Id count, Id zero) {
    if (SplatValue(b_[zero]) == 0) return sums;
    return b_.Apply(prim::Opcode::kSub,
                    {sums, b_.Apply(prim::Opcode::kMul,
                                    {count, b_.Cast(zero, DataType::kInt32)})});
  }

  Id PackFloats(const Panels& panels) {
    return kind_ == Kind::kWidened
               ? PackWidened(b_, graph_, kinds_, old_.operands[1], panels)
               : Pack(b_, w_, panels);
  }

  int64_t Panel(const prim::Factors& factors, int winograd) const {
    prim::Node node = old_;
    if (winograd > 0) std::get<prim::Conv>(node.primitive).winograd = winograd;
    prim::Contraction work = WithFactors(ContractionOf(graph_, node), factors);
    if ((options_.for_any_rows || !work.rows().is_number()) &&
        kind_ != Kind::kVariable) {
      work.lines = kTypicalRows;
      work.line_rows = 1;
    }
    return ChoosePanel(work, target_,
                       kind_ == Kind::kWidened && factors.per_word() == 1);
  }

  // The scalar `fill` pads the input.
  Id Product(Id input, Id fill, Id weights, int winograd = 0) {
    const prim::Factors factors = {b_.data_type(input), b_.data_type(weights)};
    Panels panels = {BatchAxes(), 1, Panel(factors, winograd)};
    prim::Primitive primitive = prim::MatMul{panels.panel};
    if (node_.Is<prim::Conv>()) {
      prim::Conv conv = *node_.As<prim::Conv>();
      conv.panel = panels.panel;
      conv.winograd = winograd;
      panels.groups = conv.groups;
      input = ExposePadding(b_, input, fill, conv, node_.shape());
      primitive = conv;
    }
    const bool has_words = factors.per_word() > 1;
    weights = has_words ? PackWords(b_, weights, panels) : PackFloats(panels);
    if (winograd > 0) weights = TransformFilter(b_, weights, winograd);
    if (has_words) input = FillWords(b_, input, panels.groups);
    return b_.Add(primitive, {input, weights}, node_.type);
  }

  prim::Builder& b_;
  const prim::Node& node_;
  const prim::Graph& graph_;
  const prim::Node& old_;
  const std::vector<Kind>& kinds_;
  const Kind kind_;  // Of the weights.
  const Target& target_;
  const PackOptions& options_;
  const Id x_;
  const Id w_;
};

}  // namespace

prim::Graph PackWeights(const prim::Graph& graph, const Target& target,
                        const PackOptions& options) {
  const std::vector<Kind> kinds = Classify(graph);
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (!node.Is<prim::Conv, prim::MatMul>() ||
            IsChannelwise(graph, graph[id]))
          return std::nullopt;
        return Packer(b, node, graph, id, kinds, target, options).Run();
      });
}

}  // namespace weldnn::passes

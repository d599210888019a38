// Einsum, as transposes, sums and matrix products.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// A tensor with a letter for each axis.
struct Factor {
  Operand operand;
  std::string axes;
};

// The letters of the axes that an ellipsis stands for; it takes the last ones.
constexpr std::string_view kEllipsis = "01234567";

bool Has(std::string_view axes, char axis) {
  return std::ranges::count(axes, axis) > 0;
}

template <typename Predicate>
std::string Those(std::string axes, Predicate keep) {
  std::erase_if(axes, [&](char axis) { return !keep(axis); });
  return axes;
}

// Replaces the ellipsis, if there is one, by `count` axes.
absl::StatusOr<std::string> SpellOut(std::string term, int64_t count) {
  const size_t dots = term.find("...");
  if (dots != std::string::npos) term.erase(dots, 3);
  if (!std::ranges::all_of(term, absl::ascii_isalpha) || count < 0) {
    return Invalid("the equation does not fit the inputs");
  }
  if (dots != std::string::npos)
    term.insert(dots, kEllipsis.substr(kEllipsis.size() - count));
  return term;
}

class Contraction {
 public:
  explicit Contraction(NodeView& node) : node_(node) {}

  absl::Status Measure(const std::string& axes, const Dims& shape) {
    if (axes.size() != shape.size()) {
      return Invalid("the equation names ", axes.size(), " axes of ", shape);
    }
    for (size_t i = 0; i < axes.size(); ++i) {
      Dim& size = sizes_.try_emplace(axes[i], 1).first->second;
      const std::optional<Dim> both = node_.Broadcast(size, shape[i]);
      if (!both) {
        return Invalid("an axis of the equation has the sizes ", size, " and ",
                       shape[i]);
      }
      size = *both;
    }
    return absl::OkStatus();
  }

  // Broadcasts, and takes the diagonal wherever a letter comes twice.
  Factor Prepare(Factor x) {
    x.operand = node_.Expand(x.operand, SizesOf(x.axes));
    for (const auto& [axis, size] : sizes_) {
      while (std::ranges::count(x.axes, axis) > 1) {
        std::string rest = x.axes;
        rest.erase(rest.find(axis), 1);
        rest.erase(rest.find(axis), 1);
        const Operand flat = Arrange(x, {std::string(2, axis), rest});
        x.axes = axis + rest;
        const int64_t side =
            node_.sizes().Settle(size, "needs a fixed size for a diagonal");
        x.operand = node_.Reshape(node_.Slice(flat, 0, 0, side, side + 1),
                                  SizesOf(x.axes));
      }
    }
    return x;
  }

  // Sums over the axes that are not `needed`.
  Factor Sum(const Factor& x, const std::string& needed) {
    Ints axes;
    for (int i = 0; i < std::ssize(x.axes); ++i) {
      if (!Has(needed, x.axes[i])) axes.push_back(i);
    }
    if (axes.empty()) return x;
    return {node_.Reduce(Op::kReduceSum, x.operand, axes, /*keep=*/false),
            Those(x.axes, [&](char axis) { return Has(needed, axis); })};
  }

  Factor Product(Factor a, Factor b, const std::string& needed) {
    a = Sum(a, needed + b.axes);
    b = Sum(b, needed + a.axes);
    const std::string batch = Those(a.axes, [&](char axis) {
      return Has(b.axes, axis) && Has(needed, axis);
    });
    const std::string inner =
        Those(a.axes, [&](char axis) { return !Has(needed, axis); });
    const std::string rows =
        Those(a.axes, [&](char axis) { return !Has(b.axes, axis); });
    const std::string columns =
        Those(b.axes, [&](char axis) { return !Has(a.axes, axis); });
    const Operand left = Arrange(a, {batch, rows, inner});
    const Operand right = Arrange(b, {batch, inner, columns});
    const Operand product = inner.empty() ? node_.Mul(left, right)
                                          : PlainProduct(node_, left, right);
    const std::string axes = batch + rows + columns;
    return {node_.Reshape(product, SizesOf(axes)), axes};
  }

  Operand Permute(Factor x, const std::string& order) {
    Ints permutation;
    for (char axis : order) {
      const size_t from = x.axes.find(axis);
      x.axes[from] = ' ';  // A letter may come again.
      permutation.push_back(static_cast<int64_t>(from));
    }
    return node_.Transpose(x.operand, permutation);
  }

 private:
  Dims SizesOf(const std::string& axes) const {
    Dims shape;
    for (char axis : axes) shape.push_back(sizes_.at(axis));
    return shape;
  }

  // Makes one axis of each group.
  Operand Arrange(const Factor& x, const std::vector<std::string>& groups) {
    if (!node_.builder().status().ok()) return x.operand;
    std::string order;
    Dims shape;
    for (const std::string& group : groups) {
      order += group;
      shape.push_back(weldnn::Product(SizesOf(group)));
    }
    return node_.Reshape(Permute(x, order), shape);
  }

  NodeView& node_;
  std::map<char, Dim> sizes_;
};

// `all` has the axes of every input.
absl::StatusOr<std::string> ResultAxes(const std::vector<std::string>& sides,
                                       std::string all) {
  const std::string ellipsis =
      Those(std::string(kEllipsis), [&](char axis) { return Has(all, axis); });
  if (sides.size() == 1) {
    std::ranges::sort(all);
    return ellipsis + Those(all, [&](char axis) {
             return !Has(kEllipsis, axis) && std::ranges::count(all, axis) == 1;
           });
  }
  WELDNN_ASSIGN_OR_RETURN(std::string result,
                          SpellOut(sides[1], std::ssize(ellipsis)));
  for (char axis : result) {
    if (!Has(all, axis) || std::ranges::count(result, axis) > 1) {
      return Invalid("the result '", sides[1],
                     "' must name axes of the inputs, once each");
    }
  }
  return result;
}

Outputs Einsum(NodeView& node) {
  // Each product looks at all later inputs. NumPy has the same limit.
  constexpr int kMaxInputs = 64;
  if (node.input_count() > kMaxInputs) {
    return Unsupported("an equation of more than ", kMaxInputs, " inputs");
  }
  WELDNN_ASSIGN_OR_RETURN(auto equation,
                          node.Required<std::string>("equation"));
  std::erase(equation, ' ');
  const std::vector<std::string> sides = absl::StrSplit(equation, "->");
  const std::vector<std::string> terms = absl::StrSplit(sides.front(), ',');
  if (sides.size() > 2 || std::ssize(terms) != node.input_count()) {
    return Invalid("'", equation, "' is no equation of ", node.input_count(),
                   " inputs");
  }
  Contraction contraction(node);
  std::vector<Factor> factors;
  std::string all;
  for (int i = 0; i < node.input_count(); ++i) {
    WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(i, 0));
    const int64_t letters =
        std::ranges::count_if(terms[i], absl::ascii_isalpha);
    WELDNN_ASSIGN_OR_RETURN(const std::string axes,
                            SpellOut(terms[i], std::ssize(shape) - letters));
    WELDNN_RETURN_IF_ERROR(contraction.Measure(axes, shape));
    factors.push_back({node.Input(i), axes});
    all += axes;
  }
  WELDNN_ASSIGN_OR_RETURN(const std::string result, ResultAxes(sides, all));
  Factor total = contraction.Prepare(factors.front());
  for (size_t i = 1; i < factors.size(); ++i) {
    std::string needed = result;
    for (size_t j = i + 1; j < factors.size(); ++j) needed += factors[j].axes;
    total = contraction.Product(total, contraction.Prepare(factors[i]), needed);
  }
  return Output(node,
                contraction.Permute(contraction.Sum(total, result), result));
}

constexpr Converter kConverters[] = {
    {"Einsum", 1, kVariadic, Einsum},
};

}  // namespace

absl::Span<const Converter> EinsumConverters() { return kConverters; }

}  // namespace weldnn::onnx

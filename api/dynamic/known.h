// Shape arithmetic: operators on small tensors whose elements follow from
// constants and sizes.
//
// With `assumptions`, sizes have hints, and every question gets an answer, at
// the cost of a guard. Without, what is not certain stays undecided.

#ifndef WELDNN_API_DYNAMIC_KNOWN_H_
#define WELDNN_API_DYNAMIC_KNOWN_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "formats/onnx/assumptions.h"
#include "formats/onnx/size_arithmetic.h"
#include "weldnn/attributes.h"
#include "weldnn/op.h"
#include "weldnn/tensor.h"

namespace weldnn::dynamic {

// Of each operand and result, as they are computed while the page waits.
inline constexpr int64_t kMaxKnownElements = 256;

struct Known {
  using Element = onnx::SizeArithmetic::Element;  // Nothing if undecided.

  // As uint32.
  static absl::StatusOr<Known> OfShape(const Dims& shape);

  // Nothing if it is undecided, or may be no whole number.
  std::optional<Dim> WholeAt(int64_t index,
                             onnx::Assumptions* assumptions) const;
  // Guards that its elements are those at the hints.
  void Settle(onnx::Assumptions& assumptions) const;

  Tensor at_hints;
  std::vector<Element> formulas;  // None if it is the same at every size.
};

// What `question` gives for the assumptions. With none, nothing if it would
// have to assume anything.
template <typename Question>
auto Ask(onnx::Assumptions* assumptions, Question question) {
  if (assumptions != nullptr) return question(*assumptions);
  onnx::Assumptions scratch;
  auto answer = question(scratch);
  return scratch.constraints().empty() ? std::move(answer) : std::nullopt;
}

// The results of a node whose attributes are validated, and all numbers.
// `operands` holds null for an option that was left out.
absl::StatusOr<std::vector<Known>> Fold(Op op,
                                        absl::Span<const Known* const> operands,
                                        const Attributes& attributes,
                                        absl::Span<const TensorType> results,
                                        onnx::Assumptions* assumptions);

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_KNOWN_H_

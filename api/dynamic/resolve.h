// What one call of a method gives, and what it asks of the operator that it
// comes to.
//
// While a page builds, sizes have no hints: only what no size can satisfy is an
// error, and what is undecided gets a new symbol. When its recipe is followed
// they do, and all is decided.

#ifndef WELDNN_API_DYNAMIC_RESOLVE_H_
#define WELDNN_API_DYNAMIC_RESOLVE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/dynamic/known.h"
#include "api/dynamic/recipe.h"
#include "base/value_type.h"
#include "formats/onnx/assumptions.h"

namespace weldnn::dynamic {

// What is known of an operand.
struct Term {
  // Whence its elements come. A result's is the last of its operands'.
  enum class Source : uint8_t { kConstants, kSizes, kData };

  static Term Of(const Tensor& constant) {
    return {constant.type.data_type, constant.type.shape, Source::kConstants,
            Known{constant}};
  }
  // Only of one that has a rank.
  ValueType type() const { return {data_type, shape.value_or(Dims())}; }

  DataType data_type = DataType::kFloat32;
  std::optional<Dims> shape;  // Nothing while its rank is undecided.
  Source source = Source::kData;
  std::optional<Known> known;
};

struct Resolved {
  std::vector<Term> results;
  // The operator takes so many of the call's operands, and these attributes.
  size_t operand_count;
  Attributes attributes;
};

// Fails if a tensor is beyond the limits at every size.
absl::Status CheckType(const ValueType& type, int64_t max_bytes);

// The names of new symbols start with this.
inline constexpr std::string_view kUndecided = "?";

class Resolver {
 public:
  // With no `assumptions`, sizes have no hints.
  Resolver(int64_t max_tensor_bytes, onnx::Assumptions* assumptions)
      : max_tensor_bytes_(max_tensor_bytes), assumptions_(assumptions) {}

  // The call's operands are among `terms`. Unless it `folds`, the results'
  // elements are not worked out. Errors do not name the method.
  //
  // Of a range, it gives only the positions, as int64. Of a modulus, only the
  // type.
  absl::StatusOr<Resolved> Resolve(const MethodCall& call,
                                   absl::Span<const Term> terms, bool folds);

 private:
  using Terms = std::vector<const Term*>;  // Null for an option left out.

  // These set the attributes of the method's operator. False says that the
  // length of one is undecided.
  absl::StatusOr<bool> ReadParameters(const Method& method,
                                      const Terms& operands,
                                      Attributes& attributes);
  absl::StatusOr<bool> ReadNewShape(const Method& method, const Term& input,
                                    const Attributes& options,
                                    Attributes& attributes);
  absl::Status ReadRange(const Terms& operands, Attributes& attributes);

  absl::StatusOr<Term> ShapeOf(const Term& input);
  absl::StatusOr<std::vector<Term>> Infer(Op op, const Terms& operands,
                                          const Attributes& attributes,
                                          bool folds);
  absl::Status FoldInto(std::vector<Term>& results, Op op,
                        const Terms& operands, Attributes attributes);
  Dim NewSymbol(int64_t least);

  int64_t max_tensor_bytes_;
  onnx::Assumptions* assumptions_;
  int64_t symbol_count_ = 0;
};

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_RESOLVE_H_

// Holds what a caller names and gives against what a model declares.

#ifndef WELDNN_API_SESSION_PORTS_H_
#define WELDNN_API_SESSION_PORTS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/room.h"
#include "base/value_type.h"
#include "weldnn/session.h"

namespace weldnn {

// For each input by its number, what the caller gave, or null.
using Feed = absl::InlinedVector<const InputView*, 16>;

// What a tensor that passes between stages has in place of a declaration.
struct Traits {
  uint8_t fixed_axes = 0;  // A bit for each that is likely to keep its size.
  bool is_bool = false;
};
// One for each input of a stage's call. A user's call has none.
using FeedTraits = absl::Span<const Traits>;

// Numbers a signature's inputs, the optional ones last, and its outputs. It
// refers to the signature.
class Ports {
 public:
  explicit Ports(const ModelSignature& signature);

  const DeclaredPort& input(size_t number) const;
  absl::StatusOr<size_t> FindInput(std::string_view name) const;
  absl::StatusOr<size_t> FindOutput(std::string_view name) const;

  // Checks only the names.
  absl::StatusOr<Feed> Sort(absl::Span<const InputView> inputs) const;
  // Checks all else.
  absl::Status Check(const Feed& feed) const;

 private:
  const ModelSignature& signature_;
  std::unordered_map<std::string_view, size_t> inputs_;
  std::unordered_map<std::string_view, size_t> outputs_;
};

// Fails unless it has as many bytes as its type needs, or is a cache in a room.
absl::Status CheckBytes(const InputView& view);

// An open extent has its formula as its name.
DeclaredPort Declare(const std::string& name, const ValueType& type);

// Such as "int64[batch,?,3]".
std::string DescribeType(const DeclaredPort& port);

inline InputView ViewOf(std::string_view name, const Tensor& tensor) {
  return {name, tensor.type.data_type, tensor.type.shape, tensor.data.data(),
          tensor.data.size()};
}

inline Contents ContentsOf(const InputView& view) {
  return {view.data_type, view.shape, view.data, view.bytes};
}

inline TensorType TypeOf(const InputView& view) {
  return {view.data_type, {view.shape.begin(), view.shape.end()}};
}

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_PORTS_H_

// The C ABI's support limits.

#include "weldnn/support_limits.h"

#include <vector>

#include "api/c/boundary.h"
#include "base/fork.h"

namespace weldnn::c {
namespace {

weldnn_tensor_limits View(const TensorLimits& limits) {
  uint64_t bits = 0;
  for (const DataType type : limits.data_types)
    bits |= uint64_t{1} << static_cast<int>(type);
  return {limits.name.c_str(), bits, static_cast<size_t>(limits.min_rank),
          static_cast<size_t>(limits.max_rank)};
}

// The view refers to the vectors' elements, which a move leaves in place.
struct Limits {
  std::vector<std::vector<weldnn_tensor_limits>> tensors;
  std::vector<weldnn_operator_limits> operators;
  weldnn_support_limits view;
};

Limits MakeLimits() {
  const auto& [max_tensor_bytes, any_tensor, operators] = GetSupportLimits();
  Limits made;
  for (const auto& [name, is_extension, tensors] : operators) {
    std::vector<weldnn_tensor_limits>& views = made.tensors.emplace_back();
    for (const TensorLimits& tensor : tensors) views.push_back(View(tensor));
    made.operators.push_back(
        {name.c_str(), is_extension ? 1 : 0, views.size(), views.data()});
  }
  made.view = {max_tensor_bytes, View(any_tensor), made.operators.size(),
               made.operators.data()};
  return made;
}

}  // namespace
}  // namespace weldnn::c

weldnn_status weldnn_get_support_limits(const weldnn_support_limits** limits) {
  return weldnn::c::Call([&] {
    if (limits == nullptr) return weldnn::Invalid("limits is null");
    *limits = nullptr;
    *limits = &weldnn::MadeOnce<weldnn::c::MakeLimits>().view;
    return absl::OkStatus();
  });
}

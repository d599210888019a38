#include "weldnn/support_limits.h"

#include <array>
#include <string_view>

#include "api/cpp/limited_tensors.h"
#include "base/element.h"
#include "base/fork.h"

namespace weldnn {
namespace {

// Of the results that WebNN lists one by one.
std::vector<int> ResultRanks(Op op) {
  if (op == Op::kGru) return {3, 4};
  if (op == Op::kLstm) return {3, 3, 4};
  if (op == Op::kLstmCell) return {2, 2};
  return {};
}

TensorLimits LimitsOf(const TensorInfo& info) {
  TensorLimits limits = {
      std::string(info.name), {}, info.ranks.min, info.ranks.max};
  for (const DataType type : kAllDataTypes) {
    if (info.types.contains(type)) limits.data_types.push_back(type);
  }
  return limits;
}

SupportLimits MakeLimits() {
  SupportLimits limits = {
      kMaxTensorBytes,
      {"", {kAllDataTypes.begin(), kAllDataTypes.end()}, 0, kMaxRank}};
  for (const OpInfo& info : OpTable()) {
    limits.operators.push_back({std::string(info.name), info.is_extension});
    for (const TensorInfo& tensor : LimitedTensors(info))
      limits.operators.back().tensors.push_back(LimitsOf(tensor));
  }
  return limits;
}

}  // namespace

std::vector<TensorInfo> LimitedTensors(const OpInfo& info) {
  static constexpr std::array<std::string_view, 3> kNames = {
      "output0", "output1", "output2"};
  std::vector<TensorInfo> tensors = info.operands;
  const std::vector<int> ranks = ResultRanks(info.op);
  if (ranks.empty()) tensors.push_back(info.result);
  for (size_t i = 0; i < ranks.size(); ++i)
    tensors.push_back({kNames[i], info.result.types, {ranks[i], ranks[i]}});
  return tensors;
}

const SupportLimits& GetSupportLimits() { return MadeOnce<MakeLimits>(); }

}  // namespace weldnn

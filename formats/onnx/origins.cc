#include "formats/onnx/origins.h"

#include <utility>

namespace weldnn::onnx {

size_t Origins::AddInput(const std::string& name) {
  inputs_.push_back(name);
  return AddResult({});
}

size_t Origins::AddResult(std::vector<size_t> operands) {
  operands_.push_back(std::move(operands));
  return operands_.size() - 1;
}

std::set<std::string> Origins::InputsBehind(std::vector<size_t> origins) const {
  std::set<std::string> names;
  std::vector<bool> seen(operands_.size());
  while (!origins.empty()) {
    const size_t origin = origins.back();
    origins.pop_back();
    if (seen[origin]) continue;
    seen[origin] = true;
    if (origin < inputs_.size()) names.insert(inputs_[origin]);
    origins.insert(origins.end(), operands_[origin].begin(),
                   operands_[origin].end());
  }
  return names;
}

}  // namespace weldnn::onnx

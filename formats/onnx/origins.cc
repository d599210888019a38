#include "formats/onnx/origins.h"

#include <utility>

namespace weldnn::onnx {

size_t Origins::AddInput(const std::string& name) {
  inputs_.push_back(name);
  return AddResult({});
}

size_t Origins::AddSizes(Symbols symbols) {
  sizes_[operands_.size()] = std::move(symbols);
  return AddResult({});
}

size_t Origins::AddResult(std::vector<size_t> operands) {
  operands_.push_back(std::move(operands));
  return operands_.size() - 1;
}

std::set<std::string> Origins::InputsBehind(std::vector<size_t> origins) const {
  std::set<std::string> names;
  for (const size_t origin : AllBehind(std::move(origins))) {
    if (origin < inputs_.size()) names.insert(inputs_[origin]);
  }
  return names;
}

Symbols Origins::SizesBehind(std::vector<size_t> origins) const {
  Symbols symbols;
  for (const size_t origin : AllBehind(std::move(origins))) {
    if (const auto found = sizes_.find(origin); found != sizes_.end())
      symbols.insert(found->second.begin(), found->second.end());
  }
  return symbols;
}

std::vector<size_t> Origins::AllBehind(std::vector<size_t> origins) const {
  std::vector<size_t> all;
  std::vector<bool> seen(operands_.size());
  while (!origins.empty()) {
    const size_t origin = origins.back();
    origins.pop_back();
    if (seen[origin]) continue;
    seen[origin] = true;
    all.push_back(origin);
    origins.insert(origins.end(), operands_[origin].begin(),
                   operands_[origin].end());
  }
  return all;
}

}  // namespace weldnn::onnx

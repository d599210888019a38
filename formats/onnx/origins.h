// Which of a model's inputs and open sizes each tensor is computed from.

#ifndef WELDNN_FORMATS_ONNX_ORIGINS_H_
#define WELDNN_FORMATS_ONNX_ORIGINS_H_

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/dim.h"

namespace weldnn::onnx {

// It keeps only each tensor's direct sources: a set of inputs for each would
// grow with the square of a model that has its weights as inputs.
class Origins {
 public:
  // Each gives the number of a new origin.
  size_t AddInput(const std::string& name);
  size_t AddSizes(Symbols symbols);
  size_t AddResult(std::vector<size_t> operands);

  std::set<std::string> InputsBehind(std::vector<size_t> origins) const;
  Symbols SizesBehind(std::vector<size_t> origins) const;

 private:
  // With `origins` themselves.
  std::vector<size_t> AllBehind(std::vector<size_t> origins) const;

  std::vector<std::string> inputs_;  // They come first.
  std::map<size_t, Symbols> sizes_;
  std::vector<std::vector<size_t>> operands_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ORIGINS_H_

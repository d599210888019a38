// MLGraphBuilder's side in C++: checks each call as far as sizes allow, tells
// its results, and writes it down. A call that fails changes nothing.

#ifndef WELDNN_API_DYNAMIC_RECORDER_H_
#define WELDNN_API_DYNAMIC_RECORDER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "api/dynamic/recipe.h"
#include "api/dynamic/resolve.h"

namespace weldnn::dynamic {

// An extent as a page sees it: a number, or a name.
using Dimension = std::variant<int64_t, std::string>;

class Recorder {
 public:
  explicit Recorder(int64_t max_tensor_bytes)
      : recipe_{.max_tensor_bytes = max_tensor_bytes},
        resolver_(max_tensor_bytes, nullptr) {}

  // An open extent needs no name. Names of inputs may repeat until Finish.
  absl::StatusOr<OperandId> Input(
      const std::string& name, DataType data_type,
      const std::vector<std::optional<Dimension>>& shape);
  absl::StatusOr<OperandId> Constant(const Tensor& value);
  // A number that it has not given out stands for another builder's operand.
  absl::StatusOr<std::vector<OperandId>> Apply(const MethodCall& call);

  DataType DataTypeOf(OperandId id) const { return terms_[id].data_type; }
  // Nothing if its rank depends on sizes.
  using Shape = std::optional<std::vector<Dimension>>;
  Shape ShapeOf(OperandId id) const;

  // The steps that these outputs need.
  absl::StatusOr<Recipe> Finish(
      std::vector<std::pair<std::string, OperandId>> outputs) const;

 private:
  class Speller;

  bool Owns(OperandId id) const { return id >= 0 && id < std::ssize(terms_); }
  absl::StatusOr<std::vector<OperandId>> Record(const MethodCall& call);
  absl::StatusOr<std::vector<OperandId>> Add(
      decltype(Recipe::Step::action) action, std::vector<Term> results);
  // Errors call it much like `name`, and operands' shapes `shown`.
  Dim NewSymbol(std::string name, std::string shown);

  Recipe recipe_;
  Resolver resolver_;
  std::vector<Term> terms_;
  std::map<std::string, Dim> symbols_;        // By the page's names.
  std::map<std::string, std::string> shown_;  // By the symbols' own.
};

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_RECORDER_H_

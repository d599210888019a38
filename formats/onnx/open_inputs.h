// What the attempts to import a model have found out about its inputs' symbols.
// Each attempt that finds out more is followed by another, whose formulas are
// simpler for it.

#ifndef WELDNN_FORMATS_ONNX_OPEN_INPUTS_H_
#define WELDNN_FORMATS_ONNX_OPEN_INPUTS_H_

#include <string>
#include <utility>
#include <vector>

#include "base/constraint.h"
#include "base/dim.h"
#include "formats/onnx/input_types.h"

namespace weldnn::onnx {

class OpenInputs {
 public:
  explicit OpenInputs(Inputs inputs) : inputs_(std::move(inputs)) {}

  // As the caller has them, but for hints that were left to the library.
  const Inputs& inputs() const { return inputs_; }
  // What stands for a symbol in the import, and the guards that allow it.
  const Substitution& equated() const { return equated_; }
  const std::vector<Constraint>& guards() const { return guards_; }
  // Those that stand for themselves.
  Symbols symbols() const;

  void Add(std::string name, ValueType type) {
    inputs_.emplace_back(std::move(name), std::move(type));
  }

  // Each of these is true if it has changed anything.

  // Finds hints that meet an attempt's demands, for symbols that were given
  // none. Otherwise takes over the guards that equate a symbol with a number or
  // with another symbol.
  bool Learn(const std::vector<Constraint>& constraints);
  bool Settle(const Symbols& symbols, const std::string& reason);

  // Such as " (with height=64, for want of a hint)", or nothing.
  std::string DescribeGuesses() const;

 private:
  bool MendHint(const Constraint& broken);
  bool Solve(const Constraint& guard);
  void Equate(const Dim& symbol, const Dim& value, const std::string& reason);

  Inputs inputs_;
  Substitution equated_;
  std::vector<Constraint> guards_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_OPEN_INPUTS_H_

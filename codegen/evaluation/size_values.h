// The values of open sizes in a kernel's code. Each formula is computed once,
// when the kernel is entered.

#ifndef WELDNN_CODEGEN_EVALUATION_SIZE_VALUES_H_
#define WELDNN_CODEGEN_EVALUATION_SIZE_VALUES_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/dim.h"
#include "codegen/backend/emitter.h"

namespace weldnn::codegen {

class SizeValues {
 public:
  // Argument number `argument` points to the values of `symbols`, if any.
  SizeValues(Emitter& emitter, const std::vector<std::string>& symbols,
             int argument)
      : emitter_(emitter), symbols_(symbols), argument_(argument) {}

  Emitter& emitter() const { return emitter_; }

  // An int64.
  Value Of(const Dim& dim);
  // Rounds down, where the divisor is a number or `x` is below 2⁵¹ in size.
  Value Divide(Value x, const Dim& divisor, bool may_be_negative);

  // A Dim with no value that it was asked for. The code is then void.
  const std::optional<Dim>& failure() const { return failure_; }

 private:
  Value Compute(const Dim& dim);

  Emitter& emitter_;
  const std::vector<std::string>& symbols_;
  const int argument_;
  std::optional<Dim> failure_;
  std::map<Dim, Value, DimOrder> values_;
  std::map<Dim, Value, DimOrder> reciprocals_;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_SIZE_VALUES_H_

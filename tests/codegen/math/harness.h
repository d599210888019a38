// Compiles one function of values into a loop over arrays, and runs it.

#ifndef WELDNN_TESTS_CODEGEN_MATH_HARNESS_H_
#define WELDNN_TESTS_CODEGEN_MATH_HARNESS_H_

#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/backend/emitter.h"
#include "graph/prim/target.h"
#include "weldnn/buffer.h"

namespace weldnn::codegen {

// Where, and in which floating-point mode, a function runs.
struct Machine {
  std::string name;
  Target target;
  bool flush_subnormals = false;
};

// The host, and the host without FMA and float16 conversions (on x86-64, with
// nothing beyond SSE2). Each keeps subnormals first, and then flushes them.
std::vector<Machine> Machines();

class Loop {
 public:
  // `function` takes `lanes` elements from each of two arrays of `input`.
  Loop(absl::FunctionRef<Value(Value, Value)> function, Scalar input,
       const Machine& machine, int lanes);

  // The arrays have the same size.
  template <typename Out, typename In>
  std::vector<Out> Run(std::vector<In> x, std::vector<In> y) const {
    const size_t size = x.size();
    // Room for a last, partly used vector.
    x.resize(size + lanes_);
    y.resize(x.size());
    std::vector<Out> result(x.size());
    Call(x.data(), y.data(), result.data(), std::ssize(x) / lanes_);
    result.resize(size);
    return result;
  }

 private:
  void Call(void* x, void* y, void* result, int64_t vectors) const;

  Buffer code_;
  int64_t entry_ = 0;
  int lanes_;
  bool flush_subnormals_;
};

// Whether both have the same bits, or are NaN.
bool Same(float a, float b);

// Every `stride`th bit pattern in [begin, end).
std::vector<float> Walk(int64_t begin, int64_t end, int64_t stride);

inline constexpr int64_t kFloatCount = int64_t{1} << 32;

}  // namespace weldnn::codegen

#endif  // WELDNN_TESTS_CODEGEN_MATH_HARNESS_H_

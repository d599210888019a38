#include "tests/codegen/math/harness.h"

#include <array>
#include <bit>
#include <cmath>

#include "absl/log/absl_check.h"
#include "codegen/backend/backend.h"
#include "codegen/backend/targets.h"
#include "runtime/code_loader.h"
#include "runtime/float_mode.h"
#include "runtime/kernel_abi.h"

namespace weldnn::codegen {

std::vector<Machine> Machines() {
  const Target host = HostTarget();
  Target plain = host;
  plain.has_fma = plain.converts_float16 = false;
#if defined(__x86_64__)
  plain = {.instructions = X86Level(1)};
#endif
  return {{"host", host},
          {"host, flushing", host, true},
          {"plain", plain},
          {"plain, flushing", plain, true}};
}

Loop::Loop(absl::FunctionRef<Value(Value, Value)> function, Scalar input,
           const Machine& machine, int lanes)
    : lanes_(lanes), flush_subnormals_(machine.flush_subnormals) {
  const auto body = [&](Emitter& e) {
    e.For(e.begin(), e.end(), {}, [&](Value i, const Values&) {
      const auto address = [&](int argument, Scalar element) {
        return Advance(e.Argument(argument), element, i * lanes);
      };
      const Value result = function(Load(address(0, input), input, lanes),
                                    Load(address(1, input), input, lanes));
      Store(address(2, result.scalar()), result);
      return Values();
    });
  };
  const absl::StatusOr<Code> code = Compile(body, machine.target);
  ABSL_CHECK_OK(code);
  const absl::StatusOr<Buffer> loaded = LoadCode(code->bytes);
  ABSL_CHECK_OK(loaded);
  code_ = *loaded;
  entry_ = code->entry;
}

void Loop::Call(void* x, void* y, void* result, int64_t vectors) const {
  const std::array arguments = {x, y, result};
  const FloatMode mode = ReadFloatMode();
  SetFloatMode(KernelFloatMode(flush_subnormals_));
  reinterpret_cast<KernelFunction>(const_cast<std::byte*>(
      code_.data() + entry_))(arguments.data(), nullptr, 0, vectors);
  SetFloatMode(mode);
}

bool Same(float a, float b) {
  return std::isnan(a)
             ? std::isnan(b)
             : std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
}

std::vector<float> Walk(int64_t begin, int64_t end, int64_t stride) {
  std::vector<float> floats;
  for (int64_t bits = begin; bits < end; bits += stride) {
    floats.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  }
  return floats;
}

}  // namespace weldnn::codegen

#include "api/driver/packer.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/arithmetic.h"
#include "base/status.h"

namespace weldnn {

absl::StatusOr<weld::Packer> CompilePacker(absl::Span<const Program> programs,
                                           const CompilerOptions& options,
                                           int64_t least_bytes) {
  std::vector<Buffer> constants;
  for (const Program& program : programs)
    constants.insert(constants.end(), program.constants.begin(),
                     program.constants.end());
  WELDNN_ASSIGN_OR_RETURN(
      passes::DeferredPacking packing,
      passes::DeferPacking(constants, *options.weights, least_bytes));
  if (packing.weights.empty()) return weld::Packer();

  // A packed weight may have more axes than a port, so each is rows of bytes.
  Interface ports;
  for (const Buffer& weight : packing.weights) {
    const Shape rows = {CeilDiv(weight.size(), Buffer::kAlignment),
                        Buffer::kAlignment};
    ports.outputs.emplace_back(absl::StrCat(ports.outputs.size()),
                               ValueType{DataType::kUint8, rows});
  }
  // With no FMA it rounds as the compiler did.
  CompilerOptions exact = {.threads = options.threads,
                           .target = options.target,
                           .compile_threads = options.compile_threads,
                           .on_progress = options.on_progress};
  exact.target->has_fma = false;
  WELDNN_ASSIGN_OR_RETURN(
      const Compilation compilation,
      Compilation::Start(packing.graph, std::move(ports), std::move(exact)));
  WELDNN_ASSIGN_OR_RETURN(Program program, compilation.Generate());
  return weld::Packer{std::move(program), std::move(packing.weights)};
}

}  // namespace weldnn

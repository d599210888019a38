#include "runtime/weld/load.h"

#include <utility>

#include "base/cpu_features.h"
#include "base/status.h"
#include "runtime/executable.h"

namespace weldnn::weld {
namespace {

absl::StatusOr<std::vector<Buffer>> Pack(
    Program program, const std::shared_ptr<ThreadPool>& pool) {
  WELDNN_ASSIGN_OR_RETURN(const auto packer,
                          Executable::Load(std::move(program), pool));
  const std::vector<Port>& ports = packer->program().outputs;
  int64_t bytes = 0;
  for (const Port& port : ports) bytes += port.type.byte_size();
  // Side by side, they fill huge pages.
  WELDNN_ASSIGN_OR_RETURN(const Buffer all, Buffer::Allocate(bytes));
  std::vector<Buffer> weights;
  std::vector<OutputBuffer> outputs;
  int64_t offset = 0;
  for (const auto& [name, type] : ports) {
    Buffer& weight = weights.emplace_back(all.Slice(offset, type.byte_size()));
    outputs.emplace_back(name, weight.mutable_data(), weight.size());
    offset += weight.size();
  }
  WELDNN_RETURN_IF_ERROR(packer->Run({}, outputs));
  for (const Buffer& source : packer->program().constants) source.Evict();
  return weights;
}

}  // namespace

absl::StatusOr<std::vector<Program>> ReadForHost(
    const Reader& file, const std::shared_ptr<ThreadPool>& pool) {
  WELDNN_ASSIGN_OR_RETURN(const size_t best, file.Choose(HostInstructionSet()));
  return file.ReadAllLike(best, *pool, [&](Program packer) {
    return Pack(std::move(packer), pool);
  });
}

}  // namespace weldnn::weld

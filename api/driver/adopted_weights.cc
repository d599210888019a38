#include "api/driver/adopted_weights.h"

#include <utility>

#include "base/file.h"
#include "base/fork.h"
#include "base/memory_budget.h"
#include "base/status.h"
#include "runtime/checksum.h"

namespace weldnn {
namespace {

uint64_t KeyOf(const Buffer& constant) {
  return Checksum({AsText(constant).substr(0, 4096)});
}

// The same bytes, which count against the current budget while they live.
absl::StatusOr<Buffer> Charged(const Buffer& bytes) {
  MemoryBudget* budget = MemoryBudget::Current();
  if (budget == nullptr) return bytes;
  WELDNN_ASSIGN_OR_RETURN(auto receipt, budget->Charge(bytes.size()));
  const auto owner = std::make_shared<std::pair<Buffer, MemoryBudget::Receipt>>(
      bytes, std::move(receipt));
  return Buffer(owner, bytes.data(), bytes.size());
}

}  // namespace

absl::Status AdoptedWeights::Adopt(std::vector<Buffer>& constants) {
  std::vector<std::shared_ptr<const Buffer>> owners;
  int64_t lead = 0;  // Of the bytes that are known, over those that are not.
  for (const Buffer& constant : constants) {
    owners.push_back(Find(constant));
    lead += owners.back() ? constant.size() : -constant.size();
  }
  // Any part keeps the whole mapping, so to share it must copy the rest.
  const bool shares = lead > 0;
  for (size_t i = 0; i < constants.size(); ++i) {
    const Buffer& given = constants[i];
    if (!shares || !owners[i]) {
      WELDNN_ASSIGN_OR_RETURN(
          Buffer own,
          shares ? Buffer::CopyOf(given.data(), given.size()) : Charged(given));
      owners[i] = std::make_shared<const Buffer>(std::move(own));
      const ForkDelay delay;
      known_.emplace(KeyOf(given), owners[i]);
    }
    constants[i] = Buffer(owners[i], owners[i]->data(), owners[i]->size());
  }
  const ForkDelay delay;
  std::erase_if(known_,
                [](const auto& entry) { return entry.second.expired(); });
  return absl::OkStatus();
}

int64_t AdoptedWeights::bytes() const {
  int64_t sum = 0;
  for (const auto& [key, weight] : known_) {
    if (const auto alive = weight.lock()) sum += alive->size();
  }
  return sum;
}

std::shared_ptr<const Buffer> AdoptedWeights::Find(
    const Buffer& constant) const {
  for (auto [next, end] = known_.equal_range(KeyOf(constant)); next != end;
       ++next) {
    auto alive = next->second.lock();
    if (alive && AsText(*alive) == AsText(constant)) return alive;
  }
  return nullptr;
}

}  // namespace weldnn

// Takes over the weights of programs that another process has compiled, and so
// has packed anew, with one copy of those that are equal.

#ifndef WELDNN_API_DRIVER_ADOPTED_WEIGHTS_H_
#define WELDNN_API_DRIVER_ADOPTED_WEIGHTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "weldnn/buffer.h"

namespace weldnn {

// For one thread at a time. It keeps no weight alive.
class AdoptedWeights {
 public:
  // `constants` are parts of one mapping, and may be replaced by equal ones.
  // What they then add is charged to the current budget.
  absl::Status Adopt(std::vector<Buffer>& constants);

  // Of those that are alive.
  int64_t bytes() const;

 private:
  std::shared_ptr<const Buffer> Find(const Buffer& constant) const;

  // By a checksum of how they begin.
  std::multimap<uint64_t, std::weak_ptr<const Buffer>> known_;
};

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_ADOPTED_WEIGHTS_H_

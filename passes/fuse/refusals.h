// Tells, for `inspect`, why fusion stopped where it did.

#ifndef WELDNN_PASSES_FUSE_REFUSALS_H_
#define WELDNN_PASSES_FUSE_REFUSALS_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "graph/prim/kernel.h"
#include "passes/fuse/groups.h"

namespace weldnn::passes {

class RefusalFinder {
 public:
  // By node: `home` is the kernel that stores it or -1, and `why_stored` is the
  // reason if that kernel is no group. These are read only by Find.
  RefusalFinder(const prim::Graph& graph, const Groups& groups,
                const std::vector<int>& home,
                const std::vector<std::string_view>& why_stored,
                bool across_operators);

  // Of the nearest readers of a kernel's `outputs` that it does not compute.
  std::vector<prim::Refusal> Find(
      const std::vector<prim::Id>& outputs,
      absl::FunctionRef<bool(prim::Id)> computes) const;

 private:
  // `reader` reads `output` through views, of which `first` is the first one
  // outside the kernel. Without any, it is `reader` itself.
  std::string_view Reason(prim::Id output, prim::Id first,
                          prim::Id reader) const;

  const prim::Graph& graph_;
  const Groups& groups_;
  const std::vector<int>& home_;
  const std::vector<std::string_view>& why_stored_;
  const bool across_operators_;
  std::vector<std::vector<prim::Id>> readers_;
};

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_REFUSALS_H_

// A context's tensors, and the work on them that it has queued.
// weldnn/context.h says what each call does.

#ifndef WELDNN_RUNTIME_TIMELINE_H_
#define WELDNN_RUNTIME_TIMELINE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/memory_budget.h"
#include "runtime/executable.h"
#include "runtime/task_queue.h"
#include "weldnn/device_tensor.h"
#include "weldnn/tensor.h"

namespace weldnn {

// kFailedPrecondition, if the context that `lost` belongs to is.
absl::Status CheckNotLost(const Cancellation& lost);

// Tasks never refer to their timeline, which a callback may destroy.
class Timeline {
 public:
  explicit Timeline(int64_t max_bytes)
      : budget_(std::make_shared<MemoryBudget>(max_bytes)) {}
  ~Timeline();

  // It also tells this context's objects from another's.
  const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }
  const Cancellation& lost() const { return lost_; }
  void Lose() { lost_.Cancel(); }

  absl::StatusOr<DeviceTensor> CreateTensor(const TensorType& type,
                                            TensorUsage usage) const;
  absl::StatusOr<DeviceTensor> CreateConstantTensor(
      const TensorType& type, absl::Span<const std::byte> bytes) const;
  absl::StatusOr<Tensor> ValueOf(const DeviceTensor& constant) const;

  absl::Status Write(const DeviceTensor& tensor,
                     absl::Span<const std::byte> bytes);
  absl::Status Dispatch(std::shared_ptr<const Executable> executable,
                        const NamedDeviceTensors& inputs,
                        const NamedDeviceTensors& outputs);
  // The same for any work on tensors of these types. If it fails, the context
  // is lost.
  using Work = std::function<absl::Status(absl::Span<const InputBuffer>,
                                          absl::Span<const OutputBuffer>)>;
  absl::Status Dispatch(absl::Span<const Port> input_ports,
                        absl::Span<const Port> output_ports,
                        const NamedDeviceTensors& inputs,
                        const NamedDeviceTensors& outputs, Work work);
  absl::Status Read(const DeviceTensor& tensor,
                    std::function<void(absl::StatusOr<Buffer>)> done);

  // Builds have a queue of their own, so that they hold up no dispatch.
  absl::Status PostBuild(std::function<void()> task);

 private:
  absl::Status CheckOwns(const DeviceTensor& tensor) const;
  absl::Status CheckBound(std::string_view role, absl::Span<const Port> ports,
                          const NamedDeviceTensors& tensors) const;
  absl::StatusOr<Buffer> Copy(const TensorType& type,
                              absl::Span<const std::byte> bytes) const;
  // `entries` is how many small things the task holds, itself included.
  absl::Status Post(TaskQueue& queue, size_t entries,
                    TaskQueue::InChild in_child, std::function<void()> task);

  std::shared_ptr<MemoryBudget> budget_;
  Cancellation lost_;
  TaskQueue builds_;
  TaskQueue work_;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_TIMELINE_H_

// Lets one thread ask for the end of another's work.

#ifndef WELDNN_CANCELLATION_H_
#define WELDNN_CANCELLATION_H_

#include <atomic>
#include <memory>

namespace weldnn {

// Copies share one flag. Unlike std::stop_token, it means the same to every
// version of libstdc++.
class Cancellation {
 public:
  Cancellation() = default;
  // No move, which would leave one without a flag.
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;

  void Cancel() const { *flag_ = true; }
  bool cancelled() const { return *flag_; }

 private:
  std::shared_ptr<std::atomic<bool>> flag_ =
      std::make_shared<std::atomic<bool>>(false);
};

}  // namespace weldnn

#endif  // WELDNN_CANCELLATION_H_

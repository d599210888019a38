// A callback for a context, and what it will be given.

#ifndef WELDNN_TESTS_API_PROMISE_H_
#define WELDNN_TESTS_API_PROMISE_H_

#include <future>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"

namespace weldnn::test {

template <typename T>
struct Promise {
  std::shared_ptr<std::promise<absl::StatusOr<T>>> state =
      std::make_shared<std::promise<absl::StatusOr<T>>>();

  void operator()(absl::StatusOr<T> result) const {
    state->set_value(std::move(result));
  }
  absl::StatusOr<T> Wait() const { return state->get_future().get(); }
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_API_PROMISE_H_

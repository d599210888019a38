#include "web/addon/promises.h"

#include <mutex>
#include <utility>

#include "web/addon/values.h"

namespace weldnn::web {

// Shared with the threads that send, which may outlive JavaScript's.
struct Promises::Channel {
  struct Message {
    std::shared_ptr<Channel> channel;
    napi_deferred deferred;
    Outcome outcome;
  };

  void Send(std::unique_ptr<Message> message) {
    const std::lock_guard lock(mutex);
    if (function == nullptr) return;
    Message* sent = message.release();
    if (napi_call_threadsafe_function(function, sent, napi_tsfn_nonblocking) !=
        napi_ok) {
      message.reset(sent);
      function = nullptr;
    }
  }

  // Null once it is closed.
  napi_threadsafe_function Function() {
    const std::lock_guard lock(mutex);
    return function;
  }

  void Close() {
    const std::lock_guard lock(mutex);
    function = nullptr;
  }

  // `env` is null for the messages that are left when it ends.
  static void Receive(napi_env env, napi_value, void*, void* data) {
    const std::unique_ptr<Message> message(static_cast<Message*>(data));
    Channel& channel = *message->channel;
    napi_threadsafe_function function = channel.Function();
    if (env == nullptr || function == nullptr) return;
    if (--channel.pending == 0) napi_unref_threadsafe_function(env, function);
    napi_resolve_deferred(env, message->deferred, message->outcome());
  }

  static void Finalize(napi_env, void* data, void*) {
    const std::unique_ptr<std::shared_ptr<Channel>> channel(
        static_cast<std::shared_ptr<Channel>*>(data));
    (*channel)->Close();
  }

  std::mutex mutex;
  napi_threadsafe_function function = nullptr;
  int64_t pending = 0;  // Only JavaScript's thread uses it.
};

Promises::Promises(napi_env env)
    : env_(env), channel_(std::make_shared<Channel>()) {
  if (napi_create_threadsafe_function(
          env, nullptr, nullptr, Values(env).Make("WeldNN"),
          /*max_queue_size=*/0, /*initial_thread_count=*/1,
          new std::shared_ptr(channel_), Channel::Finalize, nullptr,
          Channel::Receive, &channel_->function) == napi_ok) {
    napi_unref_threadsafe_function(env, channel_->function);
  }
}

Promises::~Promises() { channel_->Close(); }

absl::StatusOr<napi_value> Promises::Start(
    absl::FunctionRef<absl::Status(Resolve)> start) {
  napi_threadsafe_function function = channel_->Function();
  napi_deferred deferred = nullptr;
  napi_value promise = nullptr;
  if (function == nullptr ||
      napi_create_promise(env_, &deferred, &promise) != napi_ok) {
    return absl::FailedPreconditionError("the thread is ending");
  }
  absl::Status status = start([channel = channel_, deferred](Outcome outcome) {
    channel->Send(std::make_unique<Channel::Message>(channel, deferred,
                                                     std::move(outcome)));
  });
  if (!status.ok()) {
    // Nothing else frees a deferred.
    napi_resolve_deferred(env_, deferred, Values(env_).Make(absl::OkStatus()));
    return status;
  }
  if (channel_->pending++ == 0) napi_ref_threadsafe_function(env_, function);
  return promise;
}

}  // namespace weldnn::web

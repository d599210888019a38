#include "web/addon/holdings.h"

#include <unordered_map>
#include <utility>

namespace weldnn::web {

struct Holdings::Ledger {
  struct Entry {
    int64_t bytes;
    int64_t handles = 0;
  };

  void Add(Weight weight) {
    Entry& entry =
        entries.try_emplace(weight.address, weight.bytes).first->second;
    if (entry.handles++ == 0) bytes += entry.bytes;
  }

  void Remove(const void* address) {
    const auto entry = entries.find(address);
    if (--entry->second.handles > 0) return;
    bytes -= entry->second.bytes;
    entries.erase(entry);
  }

  std::unordered_map<const void*, Entry> entries;
  int64_t bytes = 0;
};

struct Holdings::Handle {
  void Release() {
    if (std::exchange(object, nullptr)) ledger->Remove(address);
  }

  const void* kind;
  std::shared_ptr<void> object;
  std::shared_ptr<Ledger> ledger;
  const void* address;
};

Holdings::Holdings(napi_env env)
    : env_(env), ledger_(std::make_shared<Ledger>()) {}

napi_value Holdings::Hold(const void* kind, std::shared_ptr<void> object,
                          Weight weight) const {
  const auto finalize = [](napi_env, void* data, void*) {
    std::unique_ptr<Handle>(static_cast<Handle*>(data))->Release();
  };
  auto* handle = new Handle{kind, std::move(object), ledger_, weight.address};
  ledger_->Add(weight);
  napi_value value = nullptr;
  if (napi_create_external(env_, handle, finalize, nullptr, &value) != napi_ok)
    finalize(env_, handle, nullptr);
  return value;
}

Holdings::Handle* Holdings::Unwrap(napi_value handle) const {
  void* data = nullptr;
  napi_get_value_external(env_, handle, &data);
  return static_cast<Handle*>(data);
}

absl::StatusOr<std::shared_ptr<void>> Holdings::Find(const void* kind,
                                                     napi_value handle) const {
  const Handle* found = Unwrap(handle);
  if (found == nullptr || found->kind != kind || !found->object)
    return Invalid("it has been released");
  return found->object;
}

void Holdings::Release(napi_value handle) const {
  if (Handle* found = Unwrap(handle)) found->Release();
}

int64_t Holdings::bytes() const { return ledger_->bytes; }

absl::StatusOr<std::shared_ptr<const Context>> Holdings::ContextFor(
    int threads) {
  if (auto shared = contexts_[threads].lock()) return shared;
  WELDNN_ASSIGN_OR_RETURN(Context context, Context::Create({threads}));
  auto shared = std::make_shared<const Context>(std::move(context));
  contexts_[threads] = shared;
  return shared;
}

}  // namespace weldnn::web

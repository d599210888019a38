#include "weldnn/session.h"

#include "api/session/core.h"
#include "api/session/stored.h"
#include "base/out_of_memory.h"
#include "base/status.h"

namespace weldnn {

absl::StatusOr<Session> Session::FromWeld(const Context& context,
                                          const Buffer& bytes,
                                          const SessionOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Session> {
    WELDNN_ASSIGN_OR_RETURN(
        const weld::Reader file,
        Internals::OpenInMemory(Internals::Site(context), bytes));
    WELDNN_ASSIGN_OR_RETURN(auto core,
                            StartStoredSession(context, file, {options}));
    return Session(std::move(core));
  });
}

const ModelSignature& Session::signature() const { return core_->signature(); }

absl::StatusOr<NamedTensors> Session::Run(
    const NamedTensors& inputs,
    absl::Span<const std::string_view> outputs) const {
  return CatchOutOfMemory([&]() -> absl::StatusOr<NamedTensors> {
    std::vector<InputView> views;
    for (const auto& [name, tensor] : inputs)
      views.push_back(ViewOf(name, tensor));
    WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> results,
                            RunOnViews(views, outputs));
    NamedTensors named;
    for (size_t i = 0; i < results.size(); ++i)
      named.emplace(outputs.empty() ? signature().outputs[i].name : outputs[i],
                    std::move(results[i]));
    return named;
  });
}

absl::StatusOr<std::vector<Tensor>> Session::RunOnViews(
    absl::Span<const InputView> inputs,
    absl::Span<const std::string_view> outputs) const {
  return CatchOutOfMemory([&]() -> absl::StatusOr<std::vector<Tensor>> {
    if (outputs.empty()) return core_->Run(inputs);
    std::vector<size_t> numbers;
    for (const std::string_view name : outputs) {
      WELDNN_ASSIGN_OR_RETURN(numbers.emplace_back(),
                              core_->ports().FindOutput(name));
    }
    WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> all, core_->Run(inputs));
    std::vector<Tensor> chosen;
    for (const size_t number : numbers) chosen.push_back(all[number]);
    return chosen;
  });
}

}  // namespace weldnn

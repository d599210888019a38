#include "api/session/ports.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/quoted.h"
#include "base/status.h"

namespace weldnn {
namespace {

absl::Status NoSuch(std::string_view role, std::string_view name,
                    const std::vector<DeclaredPort>& ports) {
  const auto append = [](std::string* text, const DeclaredPort& port) {
    *text += Quoted(port.name);
  };
  return Invalid("the model has no ", role, " ", Quoted(name), "; it has ",
                 ports.empty() ? "none" : absl::StrJoin(ports, ", ", append));
}

// Two open sizes with one name need not be equal: exporters reuse names.
bool Fits(const TensorType& type, const DeclaredPort& port) {
  const auto fits = [](int64_t size, const DeclaredSize& declared) {
    return declared.size.value_or(size) == size;
  };
  return port.data_type == type.data_type &&
         (!port.shape || std::ranges::equal(type.shape, *port.shape, fits));
}

absl::Status CheckInput(const InputView& view, const DeclaredPort& port) {
  const std::string place = "input " + Quoted(port.name);
  const TensorType type = TypeOf(view);
  if (!Fits(type, port))
    return Invalid(place, " is ", ToString(type), ", but the model takes ",
                   DescribeType(port));
  TensorType filled = type;  // An input may be empty.
  std::ranges::replace(filled.shape, 0, 1);
  WELDNN_RETURN_IF_ERROR(At(place, CheckLimits(filled)));
  return CheckBytes(view);
}

}  // namespace

absl::Status CheckBytes(const InputView& view) {
  const TensorType type = TypeOf(view);
  if (view.bytes != type.byte_size() && !Room::Of(ContentsOf(view)))
    return Invalid("input ", Quoted(view.name), " has ", view.bytes,
                   " bytes, but ", ToString(type), " needs ", type.byte_size());
  if (view.data == nullptr && view.bytes > 0)
    return Invalid("input ", Quoted(view.name), " is a null pointer");
  return absl::OkStatus();
}

Ports::Ports(const ModelSignature& signature) : signature_(signature) {
  for (size_t i = 0;
       i < signature.inputs.size() + signature.optional_inputs.size(); ++i)
    inputs_.emplace(input(i).name, i);
  for (size_t i = 0; i < signature.outputs.size(); ++i)
    outputs_.emplace(signature.outputs[i].name, i);
}

const DeclaredPort& Ports::input(size_t number) const {
  const size_t required = signature_.inputs.size();
  return number < required ? signature_.inputs[number]
                           : signature_.optional_inputs[number - required];
}

absl::StatusOr<size_t> Ports::FindInput(std::string_view name) const {
  const auto found = inputs_.find(name);
  if (found != inputs_.end()) return found->second;
  return NoSuch("input", name, signature_.inputs);
}

absl::StatusOr<size_t> Ports::FindOutput(std::string_view name) const {
  const auto found = outputs_.find(name);
  if (found != outputs_.end()) return found->second;
  return NoSuch("output", name, signature_.outputs);
}

absl::StatusOr<Feed> Ports::Sort(absl::Span<const InputView> inputs) const {
  Feed feed(signature_.inputs.size());
  for (const InputView& view : inputs) {
    WELDNN_ASSIGN_OR_RETURN(const size_t number, FindInput(view.name));
    if (number >= feed.size()) feed.resize(number + 1);
    if (feed[number] != nullptr)
      return Invalid("input ", Quoted(view.name), " is given twice");
    feed[number] = &view;
  }
  return feed;
}

absl::Status Ports::Check(const Feed& feed) const {
  for (size_t i = 0; i < feed.size(); ++i) {
    if (feed[i] != nullptr) {
      WELDNN_RETURN_IF_ERROR(CheckInput(*feed[i], input(i)));
    } else if (i < signature_.inputs.size()) {
      return Invalid("input ", Quoted(input(i).name), " is missing; it is ",
                     DescribeType(input(i)));
    }
  }
  return absl::OkStatus();
}

DeclaredPort Declare(const std::string& name, const ValueType& type) {
  DeclaredPort port = {name, type.data_type};
  port.shape.emplace();
  for (const Dim& extent : type.shape) {
    const Symbol* symbol = AsSymbol(extent);
    port.shape->push_back(
        extent.is_number()
            ? DeclaredSize{extent.number()}
            : DeclaredSize{.name = symbol ? symbol->name : extent.ToString()});
  }
  return port;
}

std::string DescribeType(const DeclaredPort& port) {
  const std::string_view type = port.is_bool     ? "bool"
                                : port.data_type ? Name(*port.data_type)
                                                 : "an unsupported type";
  if (!port.shape) return std::string(type);
  const auto append = [](std::string* text, const DeclaredSize& declared) {
    const auto& [size, name] = declared;
    *text += size ? absl::StrCat(*size) : name.empty() ? "?" : name;
  };
  return absl::StrCat(type, "[", absl::StrJoin(*port.shape, ",", append), "]");
}

}  // namespace weldnn

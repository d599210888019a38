#include "api/session/plan.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/element.h"
#include "base/recycler.h"
#include "base/status.h"

namespace weldnn {
namespace {

using Buffers = absl::InlinedVector<Buffer, 16>;

// Fills in those that have no buffer. Allocating takes longer than computing a
// small output does, so those share one block. A larger one has its own, and
// keeps no other alive.
absl::Status AllocateOutputs(const Sizing& sizing, Buffers& buffers) {
  const auto share_of = [](int64_t bytes) {
    constexpr int64_t kMaxSmallBytes = 1024;
    return bytes <= kMaxSmallBytes ? RoundUp(bytes, Buffer::kAlignment) : 0;
  };
  int64_t shared_bytes = 0;
  for (size_t i = 0; i < buffers.size(); ++i)
    shared_bytes += share_of(sizing.output(i).byte_size());
  WELDNN_ASSIGN_OR_RETURN(
      const Buffer block,
      shared_bytes > 0 ? Buffer::Allocate(shared_bytes) : Buffer());
  int64_t offset = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const int64_t bytes = sizing.output(i).byte_size();
    if (buffers[i].size() > 0) continue;
    if (share_of(bytes) > 0) {
      buffers[i] = block.Slice(offset, bytes);
      offset += share_of(bytes);
    } else if (bytes > 0) {
      WELDNN_ASSIGN_OR_RETURN(buffers[i], Buffer::Allocate(bytes));
    }
  }
  return absl::OkStatus();
}

// Gives each growing output a room, its input's if that will do. Returns the
// capacity in rows, which is the same for all.
absl::StatusOr<int64_t> Grow(const Plan& plan, const Feed& feed,
                             const Sizing& sizing, Buffers& outputs) {
  constexpr int64_t kLeastSpareRows = 128;
  int64_t most = 0;
  std::vector<std::shared_ptr<Room>> rooms;
  for (const auto& [input, output] : plan.growths) {
    most = std::max(most, RowsOf(sizing.output(output).shape));
    const InputView& past = *feed[plan.inputs[input]];
    // The program does not read it, and so would not check it.
    if (!rooms.emplace_back(Room::Of(ContentsOf(past))))
      WELDNN_RETURN_IF_ERROR(CheckBytes(past));
  }
  const int64_t capacity = rooms[0] && rooms[0]->capacity() >= most
                               ? rooms[0]->capacity()
                               : most + std::max(most / 4, kLeastSpareRows);
  for (size_t i = 0; i < rooms.size(); ++i) {
    const auto [input, output] = plan.growths[i];
    const Contents past = ContentsOf(*feed[plan.inputs[input]]);
    const int64_t rows = RowsOf(sizing.output(output).shape);
    std::shared_ptr<Room>& room = rooms[i];
    if (!room || room->capacity() != capacity ||
        !room->Take(RowsOf(past.shape), rows)) {
      WELDNN_ASSIGN_OR_RETURN(room, Room::Create(past, rows, capacity));
    }
    outputs[output] = room->memory();
  }
  return capacity;
}

// What a call gives the program to read.
struct Reads {
  absl::InlinedVector<InputBuffer, 16> inputs;
  std::vector<Buffer> copies;  // Dense ones, of caches that do not grow here.
};

absl::StatusOr<Reads> ReadsOf(const Plan& plan, const Feed& feed) {
  Reads reads;
  auto& [inputs, copies] = reads;
  for (const size_t number : plan.inputs)
    inputs.emplace_back(feed[number]->name, feed[number]->data,
                        feed[number]->bytes);
  for (const Growth& growth : plan.growths) inputs[growth.input].bytes = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Contents elements = ContentsOf(*feed[plan.inputs[i]]);
    if (inputs[i].bytes == 0 || !Room::Of(elements)) continue;
    WELDNN_ASSIGN_OR_RETURN(copies.emplace_back(), DenseCopy(elements));
    inputs[i].data = copies.back().data();
    inputs[i].bytes = copies.back().size();
  }
  // The others only carry sizes.
  for (const Port& port :
       absl::MakeSpan(plan.program().inputs).subspan(inputs.size()))
    inputs.emplace_back(port.name, static_cast<const void*>(nullptr), 0);
  return reads;
}

// Nothing if the input is too short.
std::optional<int64_t> ValueOf(const Plan::Element& element, const Feed& feed) {
  const InputView& view = *feed[element.input];
  if (view.data == nullptr ||
      view.bytes < (element.index + 1) * BitWidth(view.data_type) / 8)
    return std::nullopt;
  return ReadElement(view.data_type, view.data, element.index).As<int64_t>();
}

}  // namespace

absl::StatusOr<Plan> Plan::Of(Internals::Compiled compiled, const Ports& ports,
                              std::vector<Element> elements,
                              std::vector<Growth> growths) {
  Plan plan = {.compiled = std::move(compiled),
               .elements = std::move(elements),
               .growths = std::move(growths)};
  const std::vector<Port>& all = plan.program().inputs;
  const size_t fed =
      all.size() - std::ranges::count(plan.elements, true, &Element::is_open) -
      (plan.growths.empty() ? 0 : 1);
  for (const Port& port : absl::MakeSpan(all).first(fed)) {
    WELDNN_ASSIGN_OR_RETURN(plan.inputs.emplace_back(),
                            ports.FindInput(port.name));
  }
  return plan;
}

bool Plan::Takes(const Feed& feed) const {
  if (feed.size() - std::ranges::count(feed, nullptr) != inputs.size())
    return false;
  const auto has_type = [&](size_t number, const Port& port) {
    return number < feed.size() && feed[number] != nullptr &&
           feed[number]->data_type == port.type.data_type;
  };
  const auto has_value = [&](const std::pair<size_t, Buffer>& entry) {
    const InputView& view = *feed[entry.first];
    const Buffer& value = entry.second;
    return view.bytes == value.size() && view.data != nullptr &&
           std::memcmp(view.data, value.data(), value.size()) == 0;
  };
  const auto has_element = [&](const Element& element) {
    const std::optional<int64_t> value = ValueOf(element, feed);
    if (!value || !element.is_open) return value == element.number;
    return element.number > 0 ? *value > 0 && *value <= kMaxDimension
                              : *value < 0 && *value >= -kMaxDimension;
  };
  return std::equal(inputs.begin(), inputs.end(), program().inputs.begin(),
                    has_type) &&
         std::ranges::all_of(values, has_value) &&
         std::ranges::all_of(elements, has_element);
}

bool Plan::HasShapesOf(const Feed& feed) const {
  return std::ranges::equal(
      inputs, program().inputs, [&](size_t number, const Port& port) {
        return std::ranges::equal(feed[number]->shape, port.type.shape);
      });
}

absl::StatusOr<Sizing> Plan::SizingOf(const Feed& feed, int64_t room) const {
  absl::InlinedVector<absl::Span<const int64_t>, 16> shapes;
  for (const size_t number : inputs) shapes.push_back(feed[number]->shape);
  absl::InlinedVector<std::array<int64_t, 2>, 8> sizes;
  for (const Element& element : elements) {
    if (element.is_open)
      sizes.push_back({0, std::abs(ValueOf(element, feed).value_or(0))});
  }
  std::vector<Shape> pasts;
  pasts.reserve(growths.size());
  for (const Growth& growth : growths) {
    pasts.emplace_back(shapes[growth.input].begin(), shapes[growth.input].end())
        .push_back(0);
    shapes[growth.input] = pasts.back();
  }
  if (!growths.empty()) sizes.push_back({0, room});
  shapes.insert(shapes.end(), sizes.begin(), sizes.end());
  return Sizing::Of(program(), shapes);
}

absl::StatusOr<Plan::Results> Plan::Run(const Feed& feed, const Sizing& sizing,
                                        absl::Span<std::byte> workspace,
                                        StepObserver* observer) const {
  Buffers buffers(program().outputs.size());
  // `sizing` tells the rows, and only they decide the rooms.
  std::optional<Sizing> roomy;
  if (!growths.empty()) {
    WELDNN_ASSIGN_OR_RETURN(const int64_t capacity,
                            Grow(*this, feed, sizing, buffers));
    WELDNN_ASSIGN_OR_RETURN(roomy, SizingOf(feed, capacity));
  }
  WELDNN_ASSIGN_OR_RETURN(const Reads reads, ReadsOf(*this, feed));
  WELDNN_RETURN_IF_ERROR(AllocateOutputs(sizing, buffers));
  absl::InlinedVector<OutputBuffer, 16> writes;
  for (Buffer& buffer : buffers)
    writes.emplace_back(program().outputs[writes.size()].name,
                        buffer.mutable_data(), buffer.size());
  const Recycler::Scope lasting(nullptr);  // For its workspace.
  WELDNN_RETURN_IF_ERROR(executable().Run(roomy ? *roomy : sizing, reads.inputs,
                                          writes, workspace, observer));

  Results results;
  if (check_indices) {
    results.indices = check_indices(
        sizing, reinterpret_cast<const int64_t*>(buffers.back().data()));
    buffers.pop_back();
  }
  results.outputs.reserve(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i)
    results.outputs.push_back({sizing.output(i), std::move(buffers[i])});
  return results;
}

}  // namespace weldnn

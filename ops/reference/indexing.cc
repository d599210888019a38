#include <algorithm>
#include <cstdint>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

int64_t Resolve(Number index, int64_t extent) {
  const int64_t clamped = std::clamp(index.As<int64_t>(), -extent, extent - 1);
  return clamped < 0 ? clamped + extent : clamped;
}

// Says which element of the data goes with an element of a gather's
// result, or of a scatter's updates.
using Locate = Index (*)(const Call&, const Index&);

Index LocateElement(const Call& call, const Index& index) {
  const int64_t axis = call.attributes.Int("axis");
  Index at = index;
  at[axis] = Resolve(Element(call.operand(1), index),
                     call.operand(0).type.shape[axis]);
  return at;
}

Index LocateND(const Call& call, const Index& index) {
  const Tensor& indices = call.operand(1);
  const auto rest = index.begin() + (indices.type.rank() - 1);
  Index entry(index.begin(), rest);
  entry.push_back(0);
  Index at;
  for (int64_t axis = 0; axis < indices.type.shape.back(); ++axis) {
    entry.back() = axis;
    at.push_back(
        Resolve(Element(indices, entry), call.operand(0).type.shape[axis]));
  }
  at.insert(at.end(), rest, index.end());
  return at;
}

Index LocateSlice(const Call& call, const Index& index) {
  const int64_t axis = call.attributes.Int("axis");
  const Tensor& indices = call.operand(1);
  const auto first = index.begin() + axis;
  const auto rest = first + indices.type.rank();
  Index at(index.begin(), first);
  at.push_back(Resolve(Element(indices, Index(first, rest)),
                       call.operand(0).type.shape[axis]));
  at.insert(at.end(), rest, index.end());
  return at;
}

void GatherBy(Locate locate, const Call& call) {
  Fill(call.result(), [&](const Index& index) {
    return Element(call.operand(0), locate(call, index));
  });
}

void ScatterBy(Locate locate, const Call& call) {
  Reshape(call);  // A copy of the data.
  Tensor& result = call.result();
  const Tensor& updates = call.operand(2);
  ForEachIndex(updates.type.shape, [&](const Index& index) {
    result.Set(Offset(result.type.shape, locate(call, index)),
               Element(updates, index));
  });
}

}  // namespace

void Gather(const Call& call) { GatherBy(LocateSlice, call); }
void GatherElements(const Call& call) { GatherBy(LocateElement, call); }
void GatherND(const Call& call) { GatherBy(LocateND, call); }
void ScatterElements(const Call& call) { ScatterBy(LocateElement, call); }
void ScatterND(const Call& call) { ScatterBy(LocateND, call); }

}  // namespace weldnn::reference

// What is known ahead of time of the tensors that pass between stages. It only
// chooses the programs to compile: each call is checked against those, so a
// wrong guess here can get a call refused, but never gives a wrong result.

#ifndef WELDNN_API_DRIVER_WASM_SLOT_TYPES_H_
#define WELDNN_API_DRIVER_WASM_SLOT_TYPES_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/model.h"

namespace weldnn {

struct SlotType {
  DataType data_type = DataType::kFloat32;
  bool is_bool = false;
  // One for each rank that it may have. An extent is a number, or a symbol that
  // has only a name.
  std::vector<Dims> shapes;
  std::optional<Dim> value;  // Of one integer, such as a count of trips.

  bool operator==(const SlotType&) const = default;
};

// Gives each open extent a symbol, and keeps their hints.
class SizeNames {
 public:
  // Equal formulas get one symbol.
  Dim Of(const Dim& formula);
  Dims Of(const Dims& formulas);
  // One that no other extent has. `hint` may be 0.
  Dim Fresh(const std::string& name, int64_t hint);

  // Of a number too. 0 if there is none yet.
  int64_t HintOf(const Dim& extent) const;
  // With the hints in its symbols.
  Dims Hinted(const Dims& shape) const;

  // Of a stage's output, in any of its `graphs`. Hints come from the first.
  absl::StatusOr<SlotType> TypeOfOutput(const std::vector<ModelGraph>& graphs,
                                        size_t output);

 private:
  Sizes hints_;
  std::set<std::string> fresh_;
};

// Finds the types that hold for both branches of an If, or for each trip of a
// Loop. Extents that are equal either way stay equal.
class Union {
 public:
  // New symbols are named after `place`.
  Union(SizeNames& names, std::string place)
      : names_(names), place_(std::move(place)) {}

  // An `a` that came from this Union stays as it is if it covers `b`, so a loop
  // reaches its types in a few rounds.
  absl::StatusOr<std::vector<SlotType>> Of(std::vector<SlotType> a,
                                           const std::vector<SlotType>& b);

 private:
  Dim Of(const Dim& a, const Dim& b);

  SizeNames& names_;
  const std::string place_;
  std::set<Dim, DimOrder> own_;
  // Of this round: by the two extents, and those of `own_` that are in use.
  std::map<Dims, Dim> met_;
  std::set<Dim, DimOrder> kept_;
};

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WASM_SLOT_TYPES_H_

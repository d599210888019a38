// What an import takes for granted about open sizes. A question whose answer is
// not certain gets the one that the hints give, and leaves a guard behind.

#ifndef WELDNN_FORMATS_ONNX_ASSUMPTIONS_H_
#define WELDNN_FORMATS_ONNX_ASSUMPTIONS_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/constraint.h"
#include "base/dim.h"

namespace weldnn::onnx {

// On numbers, each of these is the plain comparison. A `reason` follows the
// node's place, as in "Conv [stem] needs a fixed channel count".
class Assumptions {
 public:
  void set_place(std::string place) { place_ = std::move(place); }

  // Whether a converter may take a guess at data; see RunTimeIndices::is_guess.
  bool may_guess() const { return may_guess_; }
  void set_may_guess(bool may) { may_guess_ = may; }

  // The answer holds in every call that the graph serves.
  bool Equal(const Dim& a, const Dim& b, std::string_view reason);
  bool AtLeast(const Dim& a, const Dim& b, std::string_view reason);
  // Each extent that is 0 at the hints becomes that number. Those that stay
  // open are at least 1.
  Dims Extents(Dims shape);

  // For what the model cannot do without. False if it fails at the hints, which
  // the caller must make an error.
  [[nodiscard]] bool DemandEqual(const Dim& a, const Dim& b,
                                 std::string_view reason);
  [[nodiscard]] bool DemandAtLeast(const Dim& a, const Dim& b,
                                   std::string_view reason);

  // Fixes each symbol in it to its hint. The import then starts over with those
  // numbers, so what is built meanwhile need not be valid.
  int64_t Settle(const Dim& dim, std::string_view reason);
  Shape Settle(const Dims& dims, std::string_view reason);

  // As Min and Max, but making use of what is assumed already.
  Dim Least(const Dim& a, const Dim& b) const;
  Dim Greatest(const Dim& a, const Dim& b) const;

  // The extents of a tensor that exists are within the limits, unguarded.
  void NoteExtents(const Dims& shape);
  void Adopt(const Constraint& constraint);

  // A demand that has failed is among them.
  const std::vector<Constraint>& constraints() const { return constraints_; }

 private:
  void AddEqual(const Dim& a, const Dim& b, Constraint::Kind kind,
                std::string_view reason);
  void AddAtLeast(const Dim& a, const Dim& b, Constraint::Kind kind,
                  std::string_view reason);
  void Add(Constraint constraint, std::string_view reason);
  void Note(const Dim& not_negative);
  // Whether `a >= b` is certain, or follows from one of `not_negative_`.
  bool Knows(const Dim& a, const Dim& b) const;

  std::string place_;
  bool may_guess_ = false;
  std::vector<Constraint> constraints_;
  std::set<Dim, DimOrder> not_negative_;
  std::set<std::string> settled_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ASSUMPTIONS_H_

// What must hold of a call's sizes for a graph or a program to serve it.

#ifndef WELDNN_BASE_CONSTRAINT_H_
#define WELDNN_BASE_CONSTRAINT_H_

#include <cstdint>
#include <string>

#include "base/dim.h"

namespace weldnn {

struct Constraint {
  enum class Relation : uint8_t { kEqual, kAtLeast };
  enum class Kind : uint8_t {
    // The model's own: a call that breaks it is in error.
    kDemand,
    // Assumed from the hints: a call that breaks it needs another program.
    kGuard,
  };

  Dim left;
  Relation relation;
  Dim right;
  Kind kind;
  // Where it comes from, such as "conv2d [stem] needs a fixed channel count".
  std::string reason;

  // Within the symbols' bounds. Both may be false.
  bool IsCertain() const;
  bool IsImpossible() const;
  bool HoldsAt(const Sizes& sizes) const;
  bool HoldsAtHints() const;

  // Such as "height >= 3", without the reason.
  std::string ToString() const;
};

Constraint Substitute(Constraint constraint, const Substitution& substitution);

}  // namespace weldnn

#endif  // WELDNN_BASE_CONSTRAINT_H_

// The formulas that say which calls a program serves, and the figures that it
// states for people.

#ifndef WELDNN_CODEGEN_FIGURES_H_
#define WELDNN_CODEGEN_FIGURES_H_

#include <vector>

#include "base/dim.h"
#include "codegen/codegen.h"
#include "graph/prim/kernel.h"
#include "runtime/formula_table.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// As a table has them: by name, and each with its hint.
std::vector<Symbol> InOrder(const Symbols& symbols);

// Those of a program, in order. None if it is fixed.
std::vector<Symbol> SymbolsOf(const prim::FusedGraph& fused,
                              const Ports& ports);

// Fills in the ports, and all that a call's sizes are checked against.
void AddChecks(const prim::FusedGraph& fused, const Ports& ports,
               FormulaWriter& formulas, Program& program);

// False if a formula has a value at no size, so that each call is refused.
bool HasValues(const Program& program);

// States the figures at the hints. A program with no symbols loses `open`, as
// those then say it all.
void StateFigures(Program& program);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_FIGURES_H_

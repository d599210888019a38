// The conformance cases, as generated code.

#include "tests/api/run_compiled.h"
#include "tests/conformance/harness.h"

namespace weldnn::conformance {
namespace {

const bool kCompiled =
    RegisterCases("Compiled", "conformance/compute", RunCompiled);
const bool kConstantsAsInputs =
    RegisterCases("ConstantsAsInputs", "conformance/compute",
                  WithConstantsAsInputs(RunCompiled));
const bool kNormalization =
    RegisterCases("CompiledNormalization", "normalization/cases", RunCompiled);

}  // namespace
}  // namespace weldnn::conformance

// The conformance cases that need no compiler.

#include "graph/reference/evaluate.h"
#include "tests/conformance/harness.h"

namespace weldnn::conformance {
namespace {

const bool kValidation =
    RegisterCases("Validation", "conformance/validation", EvaluateReference);
const bool kReference =
    RegisterCases("Reference", "conformance/compute", EvaluateReference);
const bool kNormalization = RegisterCases(
    "ReferenceNormalization", "normalization/cases", EvaluateReference);

}  // namespace
}  // namespace weldnn::conformance

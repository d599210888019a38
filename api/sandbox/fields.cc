#include "api/sandbox/fields.h"

namespace weldnn::sandbox {
namespace {

enum class Form : uint8_t { kNumber, kSymbol, kOperation, kNoValue };

}  // namespace

void FieldWriter::operator()(const std::string& text) {
  (*this)(text.size());
  bytes_ += text;
}

void FieldWriter::operator()(const Dim& size) {
  const auto write = [&](const auto&... fields) { ((*this)(fields), ...); };
  if (size.is_number()) return write(Form::kNumber, size.number());
  if (HasNoValue(size)) return write(Form::kNoValue);
  if (const Symbol* symbol = AsSymbol(size)) {
    const auto& [min, max, hint] = symbol->options;
    return write(Form::kSymbol, symbol->name, min, max, hint);
  }
  const auto [kind, a, b] = OperationOf(size);
  write(Form::kOperation, kind, a, b);
}

void FieldReader::operator()(Dim& size) {
  const auto form = Next<Form>();
  if (form == Form::kNumber) {
    size = Next<int64_t>();
  } else if (form == Form::kSymbol) {
    const auto name = Next<std::string>();
    size =
        Dim::Named(name, {Next<int64_t>(), Next<int64_t>(), Next<int64_t>()});
  } else if (form == Form::kOperation) {
    const Operation operation = {Next<Operation::Kind>(), Next<Dim>(),
                                 Next<Dim>()};
    size = Apply(operation.kind, operation.a, operation.b);
  } else {
    size = FloorDiv(Dim(1), Dim(0));
  }
}

}  // namespace weldnn::sandbox

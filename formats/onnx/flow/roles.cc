#include "formats/onnx/flow/roles.h"

#include <utility>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

// Whether the converter needs the input's elements. One that is missing here is
// still right, but its stage is compiled for each value of what it comes from.
bool DecidesShape(std::string_view op, size_t input) {
  if (op.starts_with("Reduce") ||
      IsOneOf(op, {"AffineGrid", "CenterCropPad", "Col2Im", "CumProd", "CumSum",
                   "DFT", "Dropout", "Expand", "Reshape", "Resize", "Slice",
                   "Split", "SplitToSequence", "Squeeze", "Tile", "Unsqueeze",
                   "Upsample"}))
    return input > 0;
  if (op == "Pad" || op == "STFT") return input % 2 == 1;
  if (op == "OneHot") return input == 1;
  if (op == "com.microsoft.GroupQueryAttention") return input == 6;
  if (op == "MaxUnpool") return input == 2;
  return op.ends_with("Window") ||
         IsOneOf(op, {"ConstantOfShape", "MelWeightMatrix"});
}

bool ReadsOnlyType(std::string_view op, size_t input) {
  return IsOneOf(op, {"EyeLike", "Shape", "Size"}) ||
         (op == "CastLike" && input == 1);
}

// Whether each input that gives its elements is as small as the result, and of
// its type. So if the result is a list of sizes, these are too.
bool KeepsSizes(std::string_view op) {
  return IsOneOf(
      op, {"Abs", "Add", "Concat", "Div", "Flatten", "Max", "Min", "Mod", "Mul",
           "Neg", "Reshape", "Squeeze", "Sub", "Unsqueeze", "Where"});
}

bool Reduces(const NodeDef& scatter) {
  return AttributeReader(scatter, 0).String("reduction", "none") != "none";
}

}  // namespace

Roles::Roles(const GraphDef& graph) : main_(graph) {
  NoteWholeReads(graph);
  Assign(graph);
}

const NodeDef* Roles::ProducerOf(std::string_view name) const {
  const auto found = producers_.find(name);
  return found != producers_.end() ? found->second : nullptr;
}

void Roles::NoteWholeReads(const GraphDef& graph) {
  read_whole_.insert(graph.outputs.begin(), graph.outputs.end());
  for (const NodeDef& node : graph.nodes) {
    for (const GraphDef* inner : Subgraphs(node)) NoteWholeReads(*inner);
    if (node.op != "SequenceAt" || node.inputs.size() != 2 ||
        !main_.initializers.contains(node.inputs[1]))
      read_whole_.insert(node.inputs.begin(), node.inputs.end());
  }
}

bool Roles::Assign(const GraphDef& graph) {
  for (const InputDef& input : graph.inputs) {
    if (!main_.initializers.contains(input.name)) data_.insert(input.name);
  }
  bool has_any_cut = false;
  for (const NodeDef& node : graph.nodes) {
    bool reads_data = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      reads_data = reads_data || (data_.contains(node.inputs[i]) &&
                                  !ReadsOnlyType(node.op, i));
    }
    bool has_cut = false;
    bool gives_data = reads_data;
    for (const GraphDef* inner : Subgraphs(node)) {
      has_cut = Assign(*inner) || has_cut;
      for (const std::string& name : inner->outputs)
        gives_data = gives_data || data_.contains(name);
    }
    Role role = Choose(node, reads_data, has_cut);
    if (role == Role::kStep) gives_data = has_any_cut = true;
    if (role == Role::kCompiled && !gives_data) role = Role::kRepeated;
    roles_[&node] = role;
    for (const std::string& name : node.outputs) {
      if (name.empty()) continue;
      producers_[name] = &node;
      if (gives_data) data_.insert(name);
    }
    for (size_t i = 0; role != Role::kStep && i < node.inputs.size(); ++i) {
      if (!data_.contains(node.inputs[i]) || !DecidesShape(node.op, i))
        continue;
      ReadAsSizes(node, node.inputs[i]);
      has_any_cut = true;
    }
  }
  return has_any_cut;
}

Role Roles::Choose(const NodeDef& node, bool reads_data, bool has_cut) const {
  const auto step_if = [](bool is_step) {
    return is_step ? Role::kStep : Role::kCompiled;
  };
  const std::string_view op = node.op;
  if (op == "If") return step_if(reads_data || has_cut);
  if (op == "Loop" || op == "Scan") return Role::kStep;
  if (FindRoutine(op) == nullptr) return Role::kCompiled;
  if (FindConverter(op) == nullptr) return Role::kStep;
  // A sequence that is only picked from is a set of views.
  if (op == "SplitToSequence") {
    return read_whole_.contains(node.outputs[0]) ? Role::kStep
                                                 : Role::kRepeated;
  }
  if (op == "SequenceAt") {
    const NodeDef* source =
        node.inputs.empty() ? nullptr : ProducerOf(node.inputs[0]);
    return step_if(source == nullptr || Of(*source) == Role::kStep);
  }
  if (op.starts_with("Scatter")) return step_if(reads_data && Reduces(node));
  return step_if(reads_data && op != "Concat");
}

// The arithmetic that leads up to a shape moves into the shape's stage, so that
// the import sees which of its extents are numbers or other tensors' sizes.
void Roles::ReadAsSizes(const NodeDef& reader, std::string_view name) {
  std::vector<std::pair<const NodeDef*, std::string_view>> reads = {
      {&reader, name}};
  while (!reads.empty()) {
    const auto read = reads.back();
    reads.pop_back();
    const NodeDef* source = ProducerOf(read.second);
    if (!size_reads_.insert(read).second || source == nullptr ||
        Of(*source) != Role::kCompiled || !KeepsSizes(source->op))
      continue;
    roles_[source] = Role::kRepeated;
    for (const std::string& input : source->inputs) {
      if (data_.contains(input)) reads.emplace_back(source, input);
    }
  }
}

}  // namespace weldnn::onnx

// Decides which of a flattened graph's nodes are compiled, and which values
// must be there before a stage can be.

#ifndef WELDNN_FORMATS_ONNX_FLOW_ROLES_H_
#define WELDNN_FORMATS_ONNX_FLOW_ROLES_H_

#include <cstdint>
#include <map>
#include <set>
#include <string_view>

#include "formats/onnx/model.h"
#include "formats/onnx/node_order.h"

namespace weldnn::onnx {

enum class Role : uint8_t {
  // It is in one stage.
  kCompiled,
  // It is in each stage that reads it, where the import folds it: work on
  // constants and on sizes.
  kRepeated,
  // It runs between stages: a routine, a branch or a loop.
  kStep,
};

// It refers to the graph.
class Roles {
 public:
  explicit Roles(const GraphDef& graph);

  Role Of(const NodeDef& node) const { return roles_.at(&node); }
  // Null for an input or an initializer.
  const NodeDef* ProducerOf(std::string_view name) const;
  // Whether the node reads this value for the sizes in it, which must then be
  // an input of its stage.
  bool NeedsAsSizes(const NodeDef& node, std::string_view name) const {
    return size_reads_.contains({&node, name});
  }

 private:
  void NoteWholeReads(const GraphDef& graph);
  // True if there is a step among its nodes, or a size comes from data.
  bool Assign(const GraphDef& graph);
  Role Choose(const NodeDef& node, bool reads_data, bool has_cut) const;
  void ReadAsSizes(const NodeDef& reader, std::string_view name);

  const GraphDef& main_;
  std::map<const NodeDef*, Role> roles_;
  std::map<std::string_view, const NodeDef*> producers_;
  // The values that do not follow from constants and sizes alone.
  Names data_;
  // The values that are read other than by SequenceAt with a constant position.
  Names read_whole_;
  std::set<std::pair<const NodeDef*, std::string_view>> size_reads_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_FLOW_ROLES_H_

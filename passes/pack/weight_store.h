// Lets the programs of one model share the weights that they have folded and
// packed alike, and spares the later ones that work. It also tells a compact
// file how each was made.

#ifndef WELDNN_PASSES_PACK_WEIGHT_STORE_H_
#define WELDNN_PASSES_PACK_WEIGHT_STORE_H_

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::passes {

// For one thread at a time. It keeps no result alive.
class WeightStore {
 public:
  // All the nodes beneath a result, and then its own.
  using Recipe = std::vector<prim::Node>;

  // Panels are chosen for any number of rows if it `spans_sizes`, so that each
  // size has the same recipes.
  explicit WeightStore(bool spans_sizes = true) : spans_sizes_(spans_sizes) {}
  bool spans_sizes() const { return spans_sizes_; }

  // Node `id` must depend on constants alone.
  std::optional<Buffer> Find(const prim::Graph& graph, prim::Id id) const;
  // Returns the same bytes, which can be found for as long as a copy of it
  // lives.
  Buffer Add(const prim::Graph& graph, prim::Id id, const Buffer& result);

  // Of the results that are alive, by their addresses.
  std::map<const std::byte*, const Recipe*> Recipes() const;

  // Lets go of the sources of the results that are gone.
  void Sweep();

 private:
  struct ByContent {
    bool operator()(const Recipe& a, const Recipe& b) const;
  };

  bool spans_sizes_;
  std::map<Recipe, std::weak_ptr<const Buffer>, ByContent> results_;
};

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_WEIGHT_STORE_H_

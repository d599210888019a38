// The filter's side of Winograd convolution; codegen/kernels/winograd.cc has
// the rest.

#ifndef WELDNN_PASSES_PACK_WINOGRAD_H_
#define WELDNN_PASSES_PACK_WINOGRAD_H_

#include "graph/prim/builder.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

// The side of the output tile that makes `conv` quickest, or 0 if the direct
// algorithm, on factors of the type `direct`, is quicker or the only one that
// applies. Open sizes count as their hints. Integer factors must be from -255
// to 255.
int ChooseWinogradTile(const prim::Graph& graph, prim::Node conv,
                       DataType direct, const Target& target);

// G g Gᵀ of a packed filter [panels,3 or 1,3 or 1,C,panel]; for integers, 4
// times that.
prim::Id TransformFilter(prim::Builder& b, prim::Id packed, int tile);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_WINOGRAD_H_

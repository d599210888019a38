// Pulls dequantization through convs and matmuls, which then multiply integers.

#ifndef WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_
#define WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_

#include "graph/graph.h"

namespace weldnn::passes {

// It takes 8-bit inputs with one scale, and constant 8-bit weights with one
// scale or one for each output. The factors, less their zero points, are int16.
Graph FindIntegerProducts(Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_

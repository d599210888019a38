// Pulls dequantization through convs and matmuls, which then multiply integers.

#ifndef WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_
#define WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_

#include <map>
#include <string_view>

#include "graph/graph.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

// By the results of the products that have a quantized factor, and still
// multiply floats.
using WhyFloats = std::map<ValueId, std::string_view>;

// It takes 8-bit inputs with one scale, and constant 8-bit weights with one
// scale or one for each output. The factors, less their zero points, are int16.
Graph FindIntegerProducts(Graph graph, const Target& target,
                          WhyFloats& why_floats);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_INTEGER_PRODUCTS_H_

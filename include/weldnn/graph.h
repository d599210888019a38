// A validated graph of WebNN operators, ready to be compiled.

#ifndef WELDNN_GRAPH_H_
#define WELDNN_GRAPH_H_

#include <vector>

namespace weldnn {

// Only the library knows what these hold.
struct Constraint;
struct NamedValue;
struct Node;
struct Value;

// Made by GraphBuilder or a reader. Copies share their constants.
struct Graph {
  Graph();
  Graph(const Graph& other);
  Graph(Graph&& other) noexcept;
  Graph& operator=(const Graph& other);
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  std::vector<Value> values;
  std::vector<Node> nodes;  // Each after the nodes that it reads.
  std::vector<NamedValue> inputs;
  // Any value may be an output, or several.
  std::vector<NamedValue> outputs;
  // What must hold of its open sizes, beside their own bounds.
  std::vector<Constraint> constraints;
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_H_

// Finds what repeats in a list, such as a model's layers among its kernels.

#ifndef WELDNN_TOOLS_CLI_PAGE_FOLDING_H_
#define WELDNN_TOOLS_CLI_PAGE_FOLDING_H_

#include <cstddef>
#include <string>
#include <vector>

namespace weldnn::cli {

// From `first` on, `length` items come `count` times over.
struct Fold {
  size_t first;
  size_t length;
  size_t count;

  size_t end() const { return first + length * count; }
};

// They cover the items in order, in few lines. An item that is in no repeat
// has a fold of its own.
std::vector<Fold> FindFolds(const std::vector<std::string>& items);

// With a * for each number.
std::string WithoutNumbers(const std::string& name);

// One name for several, such as "layer.*.fc1". If they differ in more than
// their numbers, it is the first and the last.
std::string CommonName(const std::vector<std::string>& names);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_FOLDING_H_

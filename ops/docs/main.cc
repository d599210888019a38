// Prints docs/operators.md.

#include <cstdio>

#include "ops/docs/page.h"

int main() {
  return std::fputs(weldnn::OperatorsPage().c_str(), stdout) < 0 ? 1 : 0;
}

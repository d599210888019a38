// The operator table as a page of the manual.

#ifndef WELDNN_OPS_DOCS_PAGE_H_
#define WELDNN_OPS_DOCS_PAGE_H_

#include <string>

namespace weldnn {

// What docs/operators.md must hold.
std::string OperatorsPage();

}  // namespace weldnn

#endif  // WELDNN_OPS_DOCS_PAGE_H_

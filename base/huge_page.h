// The size of a huge page. Those fault in faster, spare the TLB, and map to
// cache sets evenly.

#ifndef WELDNN_BASE_HUGE_PAGE_H_
#define WELDNN_BASE_HUGE_PAGE_H_

#include <cstdint>

namespace weldnn {

inline constexpr int64_t kHugePage = 2 << 20;

}  // namespace weldnn

#endif  // WELDNN_BASE_HUGE_PAGE_H_

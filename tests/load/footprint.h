// What this process holds of the things that can leak.

#ifndef WELDNN_TESTS_LOAD_FOOTPRINT_H_
#define WELDNN_TESTS_LOAD_FOOTPRINT_H_

#include <string>

namespace weldnn::test {

// One line: resident memory, the heap in use, threads, mappings and open files.
std::string Footprint();

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_FOOTPRINT_H_

#include "tests/load/footprint.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "absl/strings/str_cat.h"

namespace weldnn::test {
namespace {

int64_t CountEntries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

int64_t CountLines(const char* path) {
  std::ifstream file(path);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n');
}

}  // namespace

std::string Footprint() {
  // Freed pages that malloc keeps would count as resident.
  malloc_trim(0);
  int64_t pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  const struct mallinfo heap = mallinfo();
  return absl::StrCat(resident_pages * getpagesize() / 1024, " KiB resident, ",
                      (heap.uordblks + heap.hblkhd) / 1024, " KiB of heap, ",
                      CountEntries("/proc/self/task"), " threads, ",
                      CountLines("/proc/self/maps"), " mappings, ",
                      CountEntries("/proc/self/fd"), " files");
}

}  // namespace weldnn::test

// Shares with WeldNN what a C++ program expects to: its own operator new,
// exceptions, and Abseil's statuses.
//
// Usage: cpp_runtime MODEL.weld

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <new>
#include <sstream>

#include "absl/strings/cord.h"
#include "weldnn/runtime.h"

namespace {

// Shifts each block, so that free() rejects one that another allocator gets.
constexpr size_t kShift = alignof(std::max_align_t);
thread_local bool out_of_memory = false;

}  // namespace

void* operator new(size_t bytes) {
  void* block = out_of_memory ? nullptr : std::calloc(bytes + kShift, 1);
  if (block == nullptr) throw std::bad_alloc();
  return static_cast<char*>(block) + kShift;
}

void operator delete(void* block) noexcept {
  if (block != nullptr) std::free(static_cast<char*>(block) - kShift);
}

void operator delete(void* block, size_t) noexcept { operator delete(block); }

int main(int, char** argv) {
  const std::filesystem::path model = argv[1];
  const weldnn::Context context = weldnn::Context::Create().value();
  std::puts(context.Load(model).value().inputs()[0].name.c_str());

  absl::Status status = context.Load(model / "missing").status();
  status.SetPayload("asked", absl::Cord("twice"));
  std::ostringstream text;
  text << status;
  std::puts(text.str().c_str());

  out_of_memory = true;
  status = context.Load(model).status();
  out_of_memory = false;
  std::printf("%s, with %d uncaught\n",
              absl::StatusCodeToString(status.code()).c_str(),
              std::uncaught_exceptions());
}

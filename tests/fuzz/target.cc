#include "tests/fuzz/target.h"

#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

#include "absl/log/check.h"

namespace weldnn::fuzz {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() {
    std::string pattern = fs::temp_directory_path() / "weldnn-fuzz-XXXXXX";
    CHECK(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
    file = path / "input";
    std::ofstream(path / "sobel.bin") << std::string(64, '?');
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
  fs::path file;
};

}  // namespace

const fs::path& Save(std::string_view bytes) {
  static const Folder folder;
  // File systems flush a file that is truncated and written again.
  fs::remove(folder.file);
  CHECK(std::ofstream(folder.file) << bytes << std::flush);
  return folder.file;
}

}  // namespace weldnn::fuzz

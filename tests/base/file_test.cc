#include "base/file.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <iterator>
#include <string>
#include <thread>

#include "gtest/gtest.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

class File : public testing::Test {
 protected:
  File() { fs::create_directories(folder); }
  ~File() override { fs::remove_all(folder); }

  fs::path folder = testing::TempDir() + "a földer";
  fs::path path = folder / "file";
};

TEST_F(File, SaysWhyItCannotRead) {
  EXPECT_EQ(MapFile(path).status().message(), path.string() + ": no such file");
  EXPECT_EQ(MapFile(folder).status().message(),
            folder.string() + ": is a folder, not a file");
  ASSERT_TRUE(WriteFile(path, {}).ok());
  EXPECT_EQ(MapFile(path).status().message(),
            path.string() + ": the file is empty");
}

TEST_F(File, ReplacingLeavesAnEarlierMappingAndALinkAlone) {
  ASSERT_TRUE(WriteFile(path, {"one ", "two"}).ok());
  const Buffer earlier = MapFile(path).value();
  fs::create_symlink(path, folder / "link");
  ASSERT_TRUE(WriteFile(folder / "link", {"three"}).ok());
  EXPECT_EQ(AsText(earlier), "one two");
  EXPECT_EQ(AsText(MapFile(path).value()), "three");
}

TEST_F(File, GoesThroughAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::string text = std::string(300'000, 'x') + "end";
  const std::jthread writer([&] { EXPECT_TRUE(WriteFile(path, {text}).ok()); });
  EXPECT_TRUE(AsText(MapFile(path).value()) == text);
}

TEST_F(File, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  ASSERT_TRUE(WriteFile(path, {"whole"}).ok());
  rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small = {.rlim_cur = 10, .rlim_max = usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const absl::Status status = WriteFile(path, {std::string(100, 'x')});
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_FALSE(status.ok());
  EXPECT_EQ(AsText(MapFile(path).value()), "whole");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  EXPECT_FALSE(WriteFile(folder / "absent" / "file", {"x"}).ok());
  EXPECT_FALSE(WriteFile(folder, {"x"}).ok());
}

}  // namespace
}  // namespace weldnn

#include "api/cache/cache.h"

#include <chrono>
#include <set>

#include "api/driver/weld_file.h"
#include "gmock/gmock.h"
#include "tests/api/fixtures.h"

namespace weldnn::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  bool Hits(const Graph& graph, const CompilerOptions& options = {}) {
    return CompileThroughCache(graph, options, cache_).value().was_cached;
  }
  std::set<fs::path> Entries() const {
    return {fs::directory_iterator(cache_.folder), {}};
  }

  CacheOptions cache_ = {Folder() / "new/cache"};
};

TEST_F(Cache, AHitGivesTheSameBits) {
  const Context context = Context::Create().value();
  const Floats cold =
      Infer(*context.Compile(SmallNetwork(), {.cache = cache_}));
  ASSERT_EQ(Entries().size(), 1U);
  EXPECT_TRUE(Hits(SmallNetwork(), {.threads = context.threads()}));
  EXPECT_EQ(Infer(*context.Compile(SmallNetwork(), {.cache = cache_})), cold);
}

TEST_F(Cache, EachChangeThatMattersIsAMiss) {
  EXPECT_FALSE(Hits(SmallNetwork()));
  EXPECT_FALSE(Hits(SmallNetwork(0.02F)));
  EXPECT_FALSE(Hits(SmallNetwork(), {.fuse = false}));
  EXPECT_FALSE(Hits(SmallNetwork(), {.strict = true}));
  EXPECT_FALSE(Hits(SmallNetwork(), {.threads = 2}));
  EXPECT_FALSE(
      Hits(SmallNetwork(), {.target = FindTargets({"aarch64"})->at(0)}));
  Graph renamed = SmallNetwork();
  renamed.outputs[0].name = "z";
  EXPECT_FALSE(Hits(renamed));
  Graph turned = SmallNetwork();
  turned.nodes.back().attributes.Set("axis", 2);
  EXPECT_FALSE(Hits(turned));
  EXPECT_TRUE(Hits(SmallNetwork(), {.compile_threads = 1}));
}

TEST_F(Cache, SoIsEachChangeToAnOpenSize) {
  const auto negation = [](const Dim& size) {
    GraphBuilder b;
    return b.Build({{"y", b.Neg(b.Input("x", DataType::kFloat32, {size}))}})
        .value();
  };
  for (const bool is_stored : {false, true}) {
    for (const Dim& size :
         {Dim(4), Dim::Named("n", {.hint = 4}), Dim::Named("m", {.hint = 4}),
          Dim::Named("n", {.hint = 5}), Dim::Named("n", {.max = 9, .hint = 4})})
      EXPECT_EQ(Hits(negation(size)), is_stored) << size.ToString();
  }
}

TEST_F(Cache, IsPrivate) {
  Hits(SmallNetwork());
  const fs::perms others = fs::perms::group_all | fs::perms::others_all;
  for (const fs::path& path :
       {cache_.folder.parent_path(), cache_.folder, *Entries().begin()})
    EXPECT_EQ(fs::status(path).permissions() & others, fs::perms::none) << path;

  fs::permissions(cache_.folder, fs::perms::all);
  EXPECT_THAT(PrepareCache(cache_).message(),
              testing::HasSubstr("other users"));
  EXPECT_FALSE(
      Context::Create()->Compile(SmallNetwork(), {.cache = cache_}).ok());
}

TEST_F(Cache, RebuildsAnEntryThatIsDamagedOrAnothers) {
  Hits(SmallNetwork(0.5F));
  const std::string other = Contents(*Entries().begin());
  fs::remove(*Entries().begin());
  Hits(SmallNetwork());
  const fs::path entry = *Entries().begin();
  const std::string whole = Contents(entry);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& bytes :
       {flipped, whole.substr(0, whole.size() / 2), std::string(), other}) {
    ASSERT_TRUE(WriteFile(entry, {bytes}).ok());
    EXPECT_FALSE(Hits(SmallNetwork()));
    EXPECT_TRUE(Contents(entry) == whole);
  }
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNothingOfTheUsers) {
  Hits(SmallNetwork(1));
  cache_.max_bytes = fs::file_size(*Entries().begin()) * 5 / 2;
  const fs::path own = cache_.folder / "mine.weld";
  const fs::path abandoned = cache_.folder / ".weldnn-1-0";
  const fs::path unfinished = cache_.folder / ".weldnn-2-0";
  for (const fs::path& path : {own, abandoned, unfinished})
    ASSERT_TRUE(WriteFile(path, {"x"}).ok());
  for (const fs::path& path : {own, abandoned})
    fs::last_write_time(path,
                        fs::last_write_time(path) - std::chrono::hours(2));

  Hits(SmallNetwork(2));
  EXPECT_TRUE(Hits(SmallNetwork(1)));
  Hits(SmallNetwork(3));
  EXPECT_THAT(Entries(), testing::SizeIs(4));
  EXPECT_THAT(Entries(), testing::IsSupersetOf({own, unfinished}));
  EXPECT_TRUE(Hits(SmallNetwork(1)));
  EXPECT_FALSE(Hits(SmallNetwork(2)));

  cache_.max_bytes = 100;
  EXPECT_FALSE(Hits(SmallNetwork(4)));
  EXPECT_THAT(Entries(), testing::ElementsAre(unfinished, own));
}

TEST_F(Cache, AModelOutlivesItsEntry) {
  const Context context = Context::Create().value();
  const Floats cold =
      Infer(*context.Compile(SmallNetwork(), {.cache = cache_}));
  const CompiledGraph hit = *context.Compile(SmallNetwork(), {.cache = cache_});
  fs::remove_all(cache_.folder);
  EXPECT_EQ(Infer(hit), cold);
}

}  // namespace
}  // namespace weldnn::test

#include "api/cache/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "api/cache/key.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/weld/reader.h"
#include "runtime/weld/writer.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;
using Clock = fs::file_time_type::clock;

// Each store lists the folder, which this keeps quick.
constexpr size_t kMaxEntries = 1024;
// No write takes this long, so its process has died.
constexpr std::chrono::hours kAbandoned(1);

// Whatever else is in the folder is the user's.
bool IsEntry(const fs::path& path) {
  const std::string stem = path.stem().string();
  return path.extension() == ".weld" && stem.size() == kCacheKeyDigits &&
         std::ranges::all_of(stem, absl::ascii_isxdigit);
}

// Removes the entries that were used longest ago. Errors mean that another
// process is doing the same.
void Trim(const CacheOptions& cache) {
  struct Entry {
    fs::file_time_type used;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code listing;
  std::error_code error;
  for (fs::directory_iterator file(cache.folder, listing), end;
       !listing && file != end; file.increment(listing)) {
    const fs::file_time_type used = file->last_write_time(error);
    if (error) continue;
    if (IsEntry(file->path())) {
      const uintmax_t bytes = file->file_size(error);
      if (!error) entries.push_back({used, bytes, file->path()});
    } else if (file->path().filename().string().starts_with(
                   kUnfinishedPrefix) &&
               Clock::now() - used > kAbandoned) {
      fs::remove(file->path(), error);
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uintmax_t total = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    total += entries[i].bytes;
    if (i >= kMaxEntries || std::cmp_greater(total, cache.max_bytes))
      fs::remove(entries[i].path, error);
  }
}

std::vector<Program> Find(const fs::path& path, const std::string& key,
                          ThreadPool& pool) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  const absl::StatusOr<weld::Reader> reader = weld::Reader::Open(path);
  if (!reader.ok() || reader->cache_key() != key) return {};
  std::vector<Program> programs(reader->targets().size());
  for (size_t i = 0; i < programs.size(); ++i) {
    absl::StatusOr<Program> program = reader->Read(i, pool);
    if (!program.ok()) return {};
    programs[i] = *std::move(program);
  }
  fs::last_write_time(path, Clock::now(), error);
  return programs;
}

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Empty if the environment names none.
fs::path UsersRoot() {
  if (const fs::path own = Variable("WELDNN_CACHE"); !own.empty()) return own;
  if (const fs::path xdg = Variable("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "weldnn";
  const fs::path home = Variable("HOME");
  return home.empty() ? home : home / ".cache/weldnn";
}

bool CreateFolders(const fs::path& folder) {
  if (mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST) return true;
  return errno == ENOENT && folder.has_parent_path() &&
         CreateFolders(folder.parent_path()) &&
         (mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST);
}

}  // namespace

absl::Status PrepareCache(const CacheOptions& cache) {
  const std::string place = "the cache " + cache.folder.string();
  if (cache.max_bytes < 0) return Invalid(place, " has a negative size");
  struct stat info;
  if (!CreateFolders(cache.folder) || stat(cache.folder.c_str(), &info) != 0)
    return Invalid("cannot create ", place, ": ",
                   std::generic_category().message(errno));
  if (!S_ISDIR(info.st_mode)) return Invalid(place, " is not a folder");
  if (info.st_uid != geteuid() || (info.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return absl::PermissionDeniedError(
        place + " can be written by other users, but holds code that is run");
  }
  return absl::OkStatus();
}

absl::StatusOr<CacheOptions> UsersCache() {
  const fs::path root = UsersRoot();
  if (root.empty()) return CacheOptions();
  CacheOptions cache = {.folder = root / "compiled"};
  const std::string_view bytes = Variable("WELDNN_CACHE_BYTES");
  if (!bytes.empty() && !absl::SimpleAtoi(bytes, &cache.max_bytes))
    return Invalid("WELDNN_CACHE_BYTES is \"", bytes, "\", not a number");
  WELDNN_RETURN_IF_ERROR(PrepareCache(cache));
  return cache;
}

absl::StatusOr<CacheEntry> CacheEntry::Open(const Graph& graph,
                                            const CompilerOptions& options,
                                            Stored stored,
                                            const CacheOptions& cache) {
  CacheEntry entry;
  if (cache.folder.empty()) return entry;
  WELDNN_RETURN_IF_ERROR(PrepareCache(cache));
  WELDNN_ASSIGN_OR_RETURN(const auto pool,
                          ThreadPool::Create(options.compile_threads));
  entry.cache_ = cache;
  entry.key_ = CacheKey(graph, options, stored, *pool);
  if (entry.key_) entry.programs_ = Find(entry.path(), *entry.key_, *pool);
  return entry;
}

void CacheEntry::Store(absl::Span<const Program> programs) const {
  if (!key_) return;
  int64_t bytes = 0;
  for (const Program& program : programs) {
    bytes += std::ssize(program.code);
    for (const Buffer& constant : program.constants) bytes += constant.size();
  }
  std::error_code error;
  // A file is replaced, but a link or a pipe would be written through.
  const fs::file_status there = fs::symlink_status(path(), error);
  if (fs::exists(there) && !fs::is_regular_file(there))
    fs::remove(path(), error);
  if (bytes < cache_.max_bytes &&
      weld::Write(path(), programs, {.cache_key = *key_}).ok()) {
    // The file system's own clock is too coarse to order entries.
    fs::last_write_time(path(), Clock::now(), error);
  }
  Trim(cache_);
}

absl::StatusOr<CachedProgram> CompileThroughCache(
    const Graph& graph, const CompilerOptions& options,
    const CacheOptions& cache) {
  WELDNN_ASSIGN_OR_RETURN(
      CacheEntry entry,
      CacheEntry::Open(graph, options, Stored::kProgram, cache));
  if (!entry.programs().empty())
    return CachedProgram{std::move(entry.programs()[0]), true};
  WELDNN_ASSIGN_OR_RETURN(Program program, CompileProgram(graph, options));
  entry.Store({&program, 1});
  return CachedProgram{std::move(program), false};
}

}  // namespace weldnn

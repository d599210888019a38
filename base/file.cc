#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "base/status.h"

namespace weldnn {
namespace {

absl::Status SystemError(std::string_view action) {
  const absl::Status status =
      absl::ErrnoToStatus(errno, absl::StrCat("cannot ", action));
  // That code is kept for a lost context.
  return absl::IsFailedPrecondition(status) ? Invalid(status.message())
                                            : status;
}

absl::Status IsAFolder() { return Invalid("is a folder, not a file"); }

absl::StatusOr<Buffer> ReadToEnd(int file) {
  WELDNN_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(1 << 16));
  int64_t size = 0;
  while (true) {
    if (size == buffer.size()) {
      WELDNN_ASSIGN_OR_RETURN(Buffer larger, Buffer::Allocate(2 * size));
      std::memcpy(larger.mutable_data(), buffer.data(), size);
      buffer = std::move(larger);
    }
    const ssize_t count =
        read(file, buffer.mutable_data() + size, buffer.size() - size);
    if (count == 0) return buffer.Slice(0, size);
    if (count > 0) {
      size += count;
    } else if (errno != EINTR) {
      return SystemError("read");
    }
  }
}

absl::StatusOr<Buffer> Map(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return errno == ENOENT ? absl::NotFoundError("no such file")
                           : SystemError("open");
  }
  const absl::Cleanup closer = [file] { close(file); };
  struct stat info;
  if (fstat(file, &info) != 0) return SystemError("read");
  if (S_ISDIR(info.st_mode)) return IsAFolder();
  // /dev/zero, for one, never ends.
  if (S_ISCHR(info.st_mode)) return Invalid("is a device, not a file");

  const int64_t size = info.st_size;
  if (S_ISREG(info.st_mode) && size > 0) {
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data != MAP_FAILED) {
      const auto unmap = [size](void* mapping) { munmap(mapping, size); };
      return Buffer::OfMapping(std::shared_ptr<void>(data, unmap), size);
    }
  }
  WELDNN_ASSIGN_OR_RETURN(Buffer bytes, ReadToEnd(file));
  if (bytes.size() == 0) return Invalid("the file is empty");
  return bytes;
}

absl::Status WriteAll(int file, absl::Span<const std::string_view> parts) {
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t count = write(file, part.data(), part.size());
      if (count >= 0) {
        part.remove_prefix(count);
      } else if (errno != EINTR) {
        return SystemError("write");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status WriteAndClose(int file, absl::Span<const std::string_view> parts) {
  absl::Status status = WriteAll(file, parts);
  // Network file systems report a full disk only now.
  if (close(file) != 0) status.Update(SystemError("write"));
  return status;
}

// Calls `create` with one name beside `path` after another, until one is free.
// Returns that, or an empty path with errno set.
std::filesystem::path CreateBeside(
    std::filesystem::path path, absl::FunctionRef<bool(const char*)> create) {
  static std::atomic<int> counter = 0;
  do {
    path.replace_filename(
        absl::StrCat(kUnfinishedPrefix, getpid(), "-", counter++));
    if (create(path.c_str())) return path;
  } while (errno == EEXIST);
  return {};
}

// Writes a file that gets a name only once it is whole, so that a kill leaves
// nothing behind. Gives an empty path where the system cannot do that.
absl::StatusOr<std::filesystem::path> WriteUnnamed(
    const std::filesystem::path& path, absl::Span<const std::string_view> parts,
    int mode) {
  const int file = open((path.parent_path() / ".").c_str(),
                        O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (file < 0) return std::filesystem::path();
  const absl::Cleanup closer = [file] { close(file); };
  WELDNN_RETURN_IF_ERROR(WriteAll(file, parts));
  const std::string link = absl::StrCat("/proc/self/fd/", file);
  return CreateBeside(path, [&](const char* name) {
    return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) ==
           0;
  });
}

// Renaming within a folder is atomic.
absl::Status Replace(const std::filesystem::path& path,
                     absl::Span<const std::string_view> parts, int mode) {
  WELDNN_ASSIGN_OR_RETURN(std::filesystem::path temporary,
                          WriteUnnamed(path, parts, mode));
  absl::Status status;
  if (temporary.empty()) {
    int file = -1;
    temporary = CreateBeside(path, [&](const char* name) {
      file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      return file >= 0;
    });
    if (file < 0) return SystemError("create");
    status = WriteAndClose(file, parts);
  }
  if (status.ok() && std::rename(temporary.c_str(), path.c_str()) != 0) {
    status = SystemError("create");
  }
  if (!status.ok()) unlink(temporary.c_str());
  return status;
}

absl::Status Write(const std::filesystem::path& path,
                   absl::Span<const std::string_view> parts, int mode) {
  struct stat info;
  if (stat(path.c_str(), &info) != 0) return Replace(path, parts, mode);
  if (S_ISDIR(info.st_mode)) return IsAFolder();
  if (S_ISREG(info.st_mode)) {
    // A symbolic link stays one, and its target is replaced.
    std::error_code error;
    const std::filesystem::path target =
        std::filesystem::canonical(path, error);
    if (!error) return Replace(target, parts, mode);
  }
  const int file = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  return file < 0 ? SystemError("open") : WriteAndClose(file, parts);
}

}  // namespace

absl::StatusOr<Buffer> MapFile(const std::filesystem::path& path) {
  absl::StatusOr<Buffer> bytes = Map(path);
  if (!bytes.ok()) return At(path.string(), bytes.status());
  return bytes;
}

absl::Status WriteFile(const std::filesystem::path& path,
                       absl::Span<const std::string_view> parts, int mode) {
  return At(path.string(), Write(path, parts, mode));
}

}  // namespace weldnn

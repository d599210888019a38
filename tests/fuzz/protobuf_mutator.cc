// Changes one field of a protobuf message, at any depth, and mends the lengths
// around it. Nearly any plain change of size would leave only a damaged file.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace weldnn::fuzz {
namespace {

using Random = std::minstd_rand;

// The wire types.
constexpr uint64_t kVarint = 0;
constexpr uint64_t kSized = 2;
constexpr uint64_t kFixed32 = 5;

struct Field {
  uint64_t tag;
  std::string content;  // Without its length.
};

std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & 127) << shift;
    if (byte < 128) return value;
  }
  return std::nullopt;
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

// None unless `bytes` are a message.
std::vector<Field> Split(std::string_view bytes) {
  std::vector<Field> fields;
  while (!bytes.empty()) {
    const uint64_t tag = TakeVarint(bytes).value_or(0);
    std::optional<uint64_t> size;
    if (tag % 8 == kSized) size = TakeVarint(bytes);
    if (tag % 8 == kFixed32) size = 4;
    if (std::string_view rest = bytes; tag % 8 == kVarint && TakeVarint(rest))
      size = bytes.size() - rest.size();
    if (tag < 8 || !size || *size > bytes.size()) return {};
    fields.push_back({tag, std::string(bytes.substr(0, *size))});
    bytes.remove_prefix(*size);
  }
  return fields;
}

std::string Join(const std::vector<Field>& fields) {
  std::string bytes;
  for (const auto& [tag, content] : fields) {
    bytes += Varint(tag);
    if (tag % 8 == kSized) bytes += Varint(content.size());
    bytes += content;
  }
  return bytes;
}

// A small number, or one beside a power of two; of either sign.
uint64_t Number(Random& random) {
  const uint64_t size = random() % 3 > 0
                            ? random() % 6
                            : (uint64_t{1} << random() % 64) - random() % 2;
  return random() % 5 > 0 ? size : -size;
}

void MutateBytes(std::string& bytes, size_t growth) {
  const size_t size = bytes.size();
  bytes.resize(std::max<size_t>(size + growth, 1));
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size,
                                bytes.size()));
}

// Keeps `field`, and gives one that some model had in a message at `path`. So
// operators, attributes and nodes pass from model to model.
Field Exchange(const Field& field, const std::string& path, Random& random) {
  constexpr size_t kMostKept = 1024;
  static std::map<std::string, std::vector<Field>> fields;
  // A longer path is into a subgraph, or into bytes that only seem a message.
  constexpr size_t kLongestPath = 4;
  if (path.size() > kLongestPath) return field;
  std::vector<Field>& kept = fields[path];
  if (kept.size() < kMostKept) kept.push_back(field);
  return std::exchange(kept[random() % kept.size()], field);
}

// `path` has the tags that lead to the message.
void Mutate(std::string& bytes, const std::string& path, Random& random) {
  std::vector<Field> fields = Split(bytes);
  if (fields.empty() || random() % 64 == 0) {
    if (random() % 2 == 0 || bytes.empty())
      return MutateBytes(bytes, 8 * (random() % 2));
    // It may be a packed list.
    bytes.replace(random() % bytes.size(), 1, Varint(Number(random)));
    return;
  }
  // The larger of two, as most of a model is in a few fields.
  Field& field = *std::max(
      &fields[random() % fields.size()], &fields[random() % fields.size()],
      [](Field* a, Field* b) { return a->content.size() < b->content.size(); });
  Field& other = fields[random() % fields.size()];
  const Field foreign = Exchange(other, path, random);
  switch (random() % 32) {
    case 0:
      fields.erase(fields.begin() + (&other - fields.data()));
      break;
    case 1:
      fields.push_back(Field(other));
      break;
    case 2:
      std::swap(field, other);
      break;
    case 3:
    case 4:
      if (const auto twin = std::ranges::find(fields, foreign.tag, &Field::tag);
          twin != fields.end() && random() % 4 > 0) {
        *twin = foreign;
      } else {
        fields.push_back(foreign);
      }
      break;
    default:
      if (other.tag % 8 == kVarint && random() % 2 == 0) {
        other.content = Varint(Number(random));
      } else if (field.tag % 8 == kVarint) {
        field.content = Varint(Number(random));
      } else {
        Mutate(field.content, path + Varint(field.tag), random);
        if (field.tag % 8 == kFixed32) field.content.resize(4);
      }
  }
  bytes = Join(fields);
}

}  // namespace
}  // namespace weldnn::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  weldnn::fuzz::Random random(seed);
  std::string bytes(data, data + size);
  weldnn::fuzz::Mutate(bytes, "", random);
  size = std::min(bytes.size(), max_size);
  std::memcpy(data, bytes.data(), size);
  return size;
}

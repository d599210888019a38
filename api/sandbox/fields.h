// Plain values as bytes, for a reader that trusts them. One function that hands
// a struct's members to either of these classes both writes and reads it.

#ifndef WELDNN_API_SANDBOX_FIELDS_H_
#define WELDNN_API_SANDBOX_FIELDS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/dim.h"

namespace weldnn::sandbox {

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class FieldWriter {
 public:
  template <Scalar T>
  void operator()(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  void operator()(const std::string& text);
  // Exactly, whatever its symbols are called and however long it is.
  void operator()(const Dim& size);
  template <typename T, typename Each>
  void operator()(std::vector<T>& items, Each each) {
    (*this)(items.size());
    for (T& item : items) each(item);
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  template <Scalar T>
  void operator()(T& value) {
    Take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
  }
  void operator()(std::string& text) { text = Take(Next<size_t>()); }
  void operator()(Dim& size);
  template <typename T, typename Each>
  void operator()(std::vector<T>& items, Each each) {
    items.resize(Next<size_t>());
    for (T& item : items) each(item);
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view Take(size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  template <typename T>
  T Next() {
    T value = {};
    (*this)(value);
    return value;
  }

  std::string_view rest_;
};

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_FIELDS_H_

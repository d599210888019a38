#include "python/native/options.h"

#include <algorithm>
#include <utility>

#include "api/cache/cache.h"
#include "api/driver/driver.h"
#include "base/status.h"

namespace weldnn::python {
namespace {

Ref Member(PyObject* object, const char* name) {
  return Own(PyObject_GetAttrString(object, name));
}

int CountIn(PyObject* options, const char* name) {
  const int64_t count = ToInteger(Member(options, name).get());
  if (!std::in_range<int>(count))
    Raise(Invalid(name, " is ", count, ", which is beyond the range of int32"));
  return static_cast<int>(count);
}

}  // namespace

CompileOptions ToCompileOptions(PyObject* options) {
  CompileOptions converted = {
      .fuse = ToBool(Member(options, "fuse").get()),
      .strict = ToBool(Member(options, "strict").get()),
      .precision =
          OrRaise(FindPrecision(ToText(Member(options, "precision").get())))};
  if (!ToBool(Member(options, "use_cache").get())) return converted;
  const absl::StatusOr<CacheOptions> cache = UsersCache();
  if (cache.ok()) {
    converted.cache = *cache;
  } else if (PyErr_WarnFormat(PyExc_UserWarning, 2,
                              "%U; going on without a cache",
                              FromText(cache.status().message()).get()) < 0) {
    throw Raised();
  }
  return converted;
}

int ToThreads(PyObject* options) {
  return std::max(0, CountIn(options, "intra_op_num_threads"));
}

int ToMaxPrograms(PyObject* options) {
  return CountIn(options, "max_programs");
}

bool WantsLastLogits(PyObject* options) {
  return ToBool(Member(options, "_last_logits").get());
}

}  // namespace weldnn::python

#include "weldnn/npy.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/file.h"
#include "base/status.h"
#include "gtest/gtest.h"

namespace weldnn {
namespace {

using enum DataType;

std::string ByNumPy(const std::string& name) {
  return "tests/formats/npy/" + name + ".npy";
}

std::string Contents(const std::string& path) {
  return std::string(AsText(MapFile(path).value()));
}

std::string Save(const std::string& bytes) {
  std::string path = testing::TempDir() + "saved.npy";
  EXPECT_TRUE(WriteFile(path, {bytes}).ok());
  return path;
}

std::string WithHeader(const std::string& text) {
  return Save(std::string("\x93NUMPY\x01\x00", 8) +
              static_cast<char>(text.size()) + '\0' + text +
              "\x01\x02\x03\x04");
}

absl::StatusOr<Tensor> Read(const std::string& path, DataType type) {
  WELDNN_ASSIGN_OR_RETURN(const NpyArray array, ReadNpy(path));
  return ToTensor(array, type);
}

std::vector<double> Elements(const Tensor& tensor) {
  std::vector<double> values(tensor.type.element_count());
  for (int i = 0; i < std::ssize(values); ++i) {
    values[i] = tensor.Get(i).As<double>();
  }
  return values;
}

void ExpectError(const std::string& path, DataType type,
                 const std::string& part) {
  const absl::Status status = Read(path, type).status();
  EXPECT_TRUE(absl::StrContains(status.message(), part)) << status;
}

TEST(Npy, AnyByteButZeroIsTrue) {
  const std::string path =
      WithHeader("{'descr': '|b1', 'fortran_order': False, 'shape': (4,)}");
  for (const DataType type : {kUint8, kFloat32})
    EXPECT_EQ(Elements(Read(path, type).value()), std::vector(4, 1.0));
}

TEST(Npy, ReadsEveryVersionOrderAndWidth) {
  for (const char* name : {"float32", "float16", "float64", "uint8", "version2",
                           "version3", "fortran", "big_fortran", "big"}) {
    SCOPED_TRACE(name);
    const Tensor tensor = Read(ByNumPy(name), kFloat32).value();
    ASSERT_EQ(tensor.type.shape, (Shape{2, 3, 4}));
    for (int i = 0; i < 24; ++i) EXPECT_EQ(tensor.Get(i).As<double>(), i);
  }
}

TEST(Npy, MayHaveNoElements) {
  EXPECT_EQ(Read(ByNumPy("no_elements"), kFloat16).value().type,
            (TensorType{kFloat16, {0, 3}}));
}

TEST(Npy, ConvertsOnlyWhatFits) {
  EXPECT_EQ(Elements(Read(ByNumPy("bool"), kUint8).value()),
            (std::vector<double>{1, 0, 1}));
  EXPECT_EQ(Elements(Read(ByNumPy("int16"), kInt32).value()),
            (std::vector<double>{-300, 5}));
  EXPECT_EQ(Elements(Read(ByNumPy("scalar"), kInt4).value()),
            std::vector<double>{-7});
  ExpectError(ByNumPy("int16"), kInt8, "element 0 is the int16 -300");
  ExpectError(ByNumPy("scalar"), kUint64, "beyond the range of uint64");
  ExpectError(ByNumPy("huge"), kFloat32, "element 1 is the float64");
  ExpectError(ByNumPy("float64"), kInt32, "float64 elements, but int32 needs");
}

TEST(Npy, NamesWhatItCannotRead) {
  ExpectError(ByNumPy("complex"), kFloat32, "complex numbers");
  ExpectError(ByNumPy("object"), kFloat32, "Python objects");
  ExpectError(ByNumPy("structured"), kFloat32, "structured array");
  ExpectError(Save("version https://git-lfs.github.com/spec/v1"), kFloat32,
              "Git LFS");
  ExpectError(Save(std::string("\x93NUMPY\x02\0\0\0\1\0", 12)), kFloat32,
              "header of 65536 bytes, but the limit is 65535");
  ExpectError(Save("PK\x03\x04 and so on"), kFloat32, ".npz");
  ExpectError(Save("1,2,3"), kFloat32, "saved.npy: is not a .npy file");
  ExpectError(Save(std::string("\x93NUMPY\x04\x00", 8)), kFloat32, "4.0");
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string whole = Contents(ByNumPy("version2"));
  for (size_t size = 6; size < whole.size(); ++size) {
    ExpectError(Save(whole.substr(0, size)), kFloat32, "cut short");
  }
}

TEST(Npy, ReadsOtherWritersHeadersButNotDamagedOnes) {
  const Tensor tensor =
      Read(WithHeader(R"({"shape":(1L,),"fortran_order":False,"descr":"<i4"})"),
           kInt32)
          .value();
  EXPECT_EQ(Elements(tensor), std::vector<double>{0x04030201});
  EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.data.data()) % 4, 0U);

  const std::string start = "{'descr': '<i4', 'fortran_order': False";
  for (const char* end : {"}", ", 'shape': (1", ", 'shape': (x,)}",
                          ", 'shape': (99999999999999999999,)}"}) {
    ExpectError(WithHeader(start + end), kInt32, "header is damaged");
  }
  ExpectError(WithHeader(start + ", 'shape': (-1,)}"), kInt32, "shape [-1]");
}

TEST(Npy, WritesWhatNumPyWrites) {
  const std::string path = testing::TempDir() + "written.npy";
  for (const auto& [name, type] : {std::pair("float32", kFloat32),
                                   {"float16", kFloat16},
                                   {"uint8", kUint8},
                                   {"scalar", kInt64}}) {
    ASSERT_TRUE(WriteNpy(path, Read(ByNumPy(name), type).value()).ok());
    EXPECT_EQ(Contents(path), Contents(ByNumPy(name)));
  }
  ASSERT_TRUE(WriteNpy(path, Read(ByNumPy("bool"), kInt4).value()).ok());
  EXPECT_TRUE(absl::StrContains(Contents(path), "'shape': (3,)"));
  EXPECT_EQ(ReadNpy(path)->type_name(), "int8");
  EXPECT_EQ(Elements(Read(path, kInt8).value()),
            (std::vector<double>{1, 0, 1}));
}

}  // namespace
}  // namespace weldnn

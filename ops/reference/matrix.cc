#include <cstdint>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

// An operand as a batch of row-major matrices.
struct Matrices {
  Shape shape;
  std::vector<double> values;
};

Matrices Read(const Tensor& x, bool transpose = false) {
  const Shape& shape = x.type.shape;
  if (!transpose) return {shape, ToDoubles(x)};
  Matrices transposed = {{shape[1], shape[0]}};
  ForEachIndex(transposed.shape, [&](const Index& index) {
    transposed.values.push_back(
        x.Get(index[1] * shape[1] + index[0]).As<double>());
  });
  return transposed;
}

// Fills `result` with what `finish` makes of each element of a·b.
void Multiply(const Matrices& a, const Matrices& b, Tensor& result,
              absl::FunctionRef<double(double, const Index&)> finish) {
  const int64_t columns = b.shape.back();
  std::vector<double> row;
  Fill(result, [&](const Index& index) {
    if (index.back() == 0) {  // A whole row at a time reads `b` in order.
      Index corner = index;
      corner[index.size() - 2] = 0;
      const double* left = &a.values[Offset(a.shape, index)];
      const double* right = &b.values[Offset(b.shape, corner)];
      row.assign(columns, 0);
      for (int64_t k = 0; k < a.shape.back(); ++k) {
        for (int64_t j = 0; j < columns; ++j) {
          row[j] += left[k] * right[k * columns + j];
        }
      }
    }
    return finish(row[index.back()], index);
  });
}

}  // namespace

void Gemm(const Call& call) {
  const Attributes& options = call.attributes;
  const double alpha = options.Float("alpha");
  const double beta = options.Float("beta");
  Multiply(Read(call.operand(0), options.Bool("aTranspose")),
           Read(call.operand(1), options.Bool("bTranspose")), call.result(),
           [&](double product, const Index& index) {
             return alpha * product + beta * RealOr(0, call.operands[2], index);
           });
}

void Matmul(const Call& call) {
  Multiply(Read(call.operand(0)), Read(call.operand(1)), call.result(),
           [&](double product, const Index&) {
             return Wrapped(product, call.result().type.data_type);
           });
}

}  // namespace weldnn::reference

#include "weldnn/session.h"

#include "gmock/gmock.h"
#include "tests/api/session/support.h"
#include "weldnn/weldnn.h"

namespace weldnn {
namespace {

using testing::HasSubstr;
using enum DataType;

constexpr int kOnnxInt64 = 7;

Session Open(const std::string& graph, const SessionOptions& options = {}) {
  return Session::FromOnnx(Context::Create().value(), BytesOf(Model(graph)),
                           options)
      .value();
}

// That of "y", or the error.
std::string Y(const Session& session, const NamedTensors& inputs) {
  const absl::StatusOr<NamedTensors> outputs = session.Run(inputs);
  if (!outputs.ok()) return std::string(outputs.status().message());
  return Text(outputs->at("y"));
}

NamedTensors Rows(int64_t count) {
  return {{"x", Filled({kFloat32, {count, 2}}, {1, 2})}};
}

TEST(Session, GrowsCachesInPlaceOnlyIfAsked) {
  const Session grows = Open(Append(), {.grows_caches = true});
  const Session dense = Open(Append());
  const auto step = [](const Session& session, const Tensor& past, double x) {
    return session
        .Run({{"past", past}, {"new", Filled({kFloat32, {2, 1, 1}}, {x, -x})}})
        .value()
        .at("y");
  };
  const Tensor first = step(grows, Filled({kFloat32, {2, 1, 1}}, {1, -1}), 2);
  Tensor second = step(grows, first, 3);
  EXPECT_EQ(second.data.data(), first.data.data());
  EXPECT_EQ(Text(step(grows, first, 4)), "[2,3,1] 1 2 4 -1 -2 -4");
  EXPECT_EQ(Text(second), "[2,3,1] 1 2 3 -1 -2 -3");
  EXPECT_EQ(Text(step(grows, {{kFloat32, {2, 1, 1}}, second.data}, 5)),
            "[2,2,1] 1 5 -1 -5");
  second.Set(5, 7);
  const Tensor copy = step(dense, second, 6);
  EXPECT_EQ(Text(copy), "[2,4,1] 1 2 3 6 -1 -2 7 -6");
  EXPECT_EQ(copy.data.size(), copy.type.byte_size());

  // Rows that were never written, and a part of the bytes.
  const Tensor fresh = Filled({kFloat32, {2, 1, 1}});
  for (const Tensor& past : {Tensor{{kFloat32, {2, 9, 1}}, second.data},
                             Tensor{second.type, second.data.Slice(0, 8)}})
    EXPECT_THAT(Y(grows, {{"past", past}, {"new", fresh}}),
                HasSubstr("bytes, but float32"));
}

TEST(Session, ReusesOnlyOutputsThatHaveBeenLetGo) {
  const Session session = Open(Negate());
  const auto run = [&](double x) {
    return session.Run({{"x", Filled({kFloat32, {1 << 16, 2}}, {x})}})
        .value()
        .at("y");
  };
  const Tensor kept = run(1);
  const void* const spare = run(2).data.data();
  EXPECT_NE(spare, kept.data.data());
  const Tensor next = run(3);
  EXPECT_EQ(next.data.data(), spare);
  EXPECT_NE(run(4).data.data(), spare);
  EXPECT_EQ(kept.Get(9).As<double>(), -1);
  EXPECT_EQ(next.Get(9).As<double>(), -3);
}

TEST(Session, TakesAnySizeAndNone) {
  const Session session = Open(Negate());
  EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
  EXPECT_EQ(Y(session, Rows(0)), "[0,2]");
  EXPECT_EQ(Y(session, Rows(2)), "[2,2] -1 -2 -1 -2");
  EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
}

TEST(Session, TellsShapesOfOneElementCountApart) {
  const Session session = Open(Input("x", "n,n") + Call("y", "Transpose", "x"));
  const std::vector<double> numbers = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {2, 3}}, numbers)}}),
            "[3,2] 1 4 2 5 3 6");
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {3, 2}}, numbers)}}),
            "[2,3] 1 3 5 2 4 6");
}

TEST(Session, FollowsAValueThatDecidesAShape) {
  const Session session = Open(Input("x", "2") + Input("s", "2", kOnnxInt64) +
                               Call("y", "Reshape", "x,s"));
  const auto to = [&](const std::vector<double>& shape) {
    return Y(session, {{"x", Filled({kFloat32, {2}})},
                       {"s", Filled({kInt64, {2}}, shape)}});
  };
  EXPECT_EQ(to({1, 2}), "[1,2] 1 1");
  EXPECT_EQ(to({2, 1}), "[2,1] 1 1");
  EXPECT_THAT(to({3, 1}), HasSubstr("eshape"));
  EXPECT_EQ(to({1, 2}), "[1,2] 1 1");
}

TEST(Session, LetsACallReplaceAWeight) {
  const Session session =
      Open(Input("x", "1") + Input("w", "1") + Floats("w", "1", "10") +
           Call("y", "Add", "x,w"));
  const Tensor one = Filled({kFloat32, {1}});
  EXPECT_EQ(session.signature().optional_inputs.at(0).name, "w");
  EXPECT_EQ(Y(session, {{"x", one}, {"w", one}}), "[1] 2");
  EXPECT_EQ(Y(session, {{"x", one}}), "[1] 11");
}

TEST(Session, SaysWhatItExpected) {
  const Session session = Open(Negate());
  const std::string takes = ", but the model takes float32[n,2]";
  EXPECT_EQ(Y(session, {{"x", Filled({kInt32, {1, 2}})}}),
            "input \"x\" is int32[1,2]" + takes);
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {2}})}}),
            "input \"x\" is float32[2]" + takes);
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {1, 3}})}}),
            "input \"x\" is float32[1,3]" + takes);
  EXPECT_EQ(Y(session, {}), "input \"x\" is missing; it is float32[n,2]");
  EXPECT_EQ(Y(session, {{"z", Filled({})}}),
            "the model has no input \"z\"; it has \"x\"");
  EXPECT_EQ(session.Run(Rows(1), {"z"}).status().message(),
            "the model has no output \"z\"; it has \"y\"");
  for (int pass = 0; pass < 2; ++pass) {  // Without its program, and with it.
    EXPECT_THAT(Y(session, {{"x", {{kFloat32, {1, 2}}, Filled({}).data}}}),
                HasSubstr("has 4 bytes"));
    EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
  }
}

TEST(Session, RefusesAnIndexOutOfRange) {
  const std::string table = Floats("t", "2,3", "1,2,3,4,5,6") +
                            Floats("u", "1", "9") +
                            Input("i", "1,2", kOnnxInt64);
  const auto at = [&](const std::string& call,
                      const std::vector<double>& indices) {
    return Y(Open(table + call), {{"i", Filled({kInt64, {1, 2}}, indices)}});
  };
  const std::string gather = Call("y", "Gather", "t,i");
  EXPECT_EQ(at(gather, {-2, 1}), "[1,2,3] 1 2 3 4 5 6");
  EXPECT_EQ(at(gather, {0, 2}),
            "Gather [y]: index 2 is out of range for size 2");
  EXPECT_THAT(at(gather, {-3, 0}), HasSubstr("index -3 is out"));
  EXPECT_THAT(at(gather, {0x1p32, 0}), HasSubstr("index 4294967296 is out"));
  EXPECT_THAT(at(Call("y", "GatherElements", "t,i"), {0, 2}),
              HasSubstr("index 2 is out"));
  EXPECT_EQ(at(Call("y", "GatherND", "t,i"), {1, 2}), "[1] 6");
  EXPECT_THAT(at(Call("y", "GatherND", "t,i"), {2, 1}),
              HasSubstr("for size 2"));
  EXPECT_THAT(at(Call("y", "ScatterND", "t,i,u"), {1, 3}),
              HasSubstr("for size 3"));
}

TEST(Session, AGraphAndItsFileKeepClamping) {
  GraphBuilder b;
  const Graph graph =
      b.Build({{"y", b.Gather(b.Constant({kFloat32, {2}}, {5, 7}),
                              b.Input("i", {kInt32, {1}}))}})
          .value();
  const Context context = Context::Create().value();
  const std::string path = testing::TempDir() + "/m.weld";
  ASSERT_EQ(CompileToFile(graph, path), absl::OkStatus());
  for (const Session& session : {Session::FromGraph(context, graph).value(),
                                 Session::Open(context, path).value()}) {
    EXPECT_EQ(Y(session, {{"i", Filled({kInt32, {1}}, {9})}}), "[1] 7");
    EXPECT_EQ(session.signature().outputs.at(0).shape->at(0).size, 1);
  }
}

}  // namespace
}  // namespace weldnn

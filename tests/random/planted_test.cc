// The harness must catch faults that are planted in the compiler's results, and
// shrink each to a few nodes.

#include <iostream>

#include "api/driver/driver.h"
#include "base/status.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "runtime/arena_planner.h"
#include "tests/differential/guarded_run.h"
#include "tests/random/generate.h"
#include "tests/random/trial.h"

namespace weldnn::test {
namespace {

struct Fault {
  void (*in_kernel)(prim::Graph& body) = [](prim::Graph&) {};
  void (*in_program)(Program& program) = [](Program&) {};
};

absl::StatusOr<std::vector<Tensor>> RunWith(const Fault& fault,
                                            const Sample& sample) {
  WELDNN_ASSIGN_OR_RETURN(
      Compilation compilation,
      Compilation::Start(sample.graph, {.compile_threads = 1}));
  for (prim::Region& region : compilation.kernels().regions)
    fault.in_kernel(region.kernel.body);
  WELDNN_ASSIGN_OR_RETURN(Program program, compilation.Generate());
  fault.in_program(program);
  return RunGuarded(program, sample.inputs());
}

void ExpectCaught(const Fault& fault) {
  const Engine faulty = {"faulty",
                         [&](const Sample& s) { return RunWith(fault, s); }};
  const Engine sound = {"sound",
                        [](const Sample& s) { return RunWith({}, s); }};
  const auto verdict = [](const Engine& engine, const Sample& s) {
    return Try(engine, s, EvaluateReference(s.graph, s.inputs()).value());
  };
  // Shrinking takes one step at a time, so it may end at a local minimum.
  int tries = 2;
  for (uint32_t seed = 0; seed < 200 && tries > 0; ++seed) {
    const Sample sample = Generate(seed);
    if (!IsFault(verdict(faulty, sample))) continue;
    const Sample small = ShrinkFault(faulty, sample);
    std::cout << "seed " << seed << ": " << verdict(faulty, small) << "\n"
              << ToString(small.graph);
    EXPECT_EQ(verdict(sound, small), absl::OkStatus());
    if (small.graph.nodes.size() <= 4) return;
    --tries;
  }
  ADD_FAILURE() << "no graph of up to four nodes shows the fault";
}

TEST(PlantedFault, FusionStoresAnIntermediateAfterTheEpilogue) {
  ExpectCaught({.in_kernel = [](prim::Graph& body) {
    if (body.outputs.size() == 2 &&
        body[body.outputs[0]].type == body[body.outputs[1]].type)
      body.outputs[0] = body.outputs[1];
  }});
}

TEST(PlantedFault, PlannerFreesATensorOneStepEarly) {
  ExpectCaught({.in_program = [](Program& program) {
    std::vector<Lifetime> lifetimes;
    for (const Block& block : program.blocks) {
      lifetimes.push_back({block.bytes, block.first_step,
                           std::max(block.first_step, block.last_step - 1)});
    }
    const ArenaPlan plan = PlanArena(lifetimes);
    MoveBlocks(program, plan.offsets);
    program.arena_bytes = plan.bytes;
  }});
}

// The planner's padding hides this from all but the guard pages.
TEST(PlantedFault, ATensorLacksItsLastEightBytes) {
  ExpectCaught({.in_program = [](Program& program) {
    for (Block& block : program.blocks) {
      if (block.bytes > 64) block.bytes -= 8;
    }
  }});
}

}  // namespace
}  // namespace weldnn::test

// .weld files, on programs that are made up and never run.

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "gmock/gmock.h"
#include "runtime/checksum.h"
#include "runtime/program_check.h"
#include "runtime/sizing.h"
#include "runtime/weld/header.h"
#include "runtime/weld/reader.h"
#include "runtime/weld/writer.h"

namespace weldnn::weld {
namespace {

using Space = Argument::Space;
using testing::HasSubstr;

Buffer ToBuffer(std::string_view bytes) {
  return Buffer::CopyOf(bytes.data(), std::ssize(bytes)).value();
}

// It leaves no member at its default.
Program MadeUp(int level = 1) {
  const TensorType type = {DataType::kInt64, {2, 4}};
  const Step step = {
      .entry = 3,
      .arguments = {{Space::kInput, 0, 0, 32},
                    {Space::kConstant, 1, 2},
                    {Space::kWorkspace, 0, 64},
                    {Space::kOutput}},
      .tasks = 5,
      .parallel = true,
      .flush_subnormals = true,
      .summary = {"map", {"relu [é]"}, type, 6, 7, {0}, {{"a", "b"}}}};
  return {.target = "level " + std::to_string(level),
          .instructions = X86Level(level),
          .code = std::vector<std::byte>(70, static_cast<std::byte>(level)),
          .constants = {ToBuffer(std::string(1000, 'w')), ToBuffer("bias")},
          .inputs = {{std::string("x\0y", 3), type}},
          .outputs = {{"y", type}},
          .steps = {step, step},
          .repeats = {{1, 2, 2}},
          .in_place = InPlace{0, 0, 64},
          .arena_bytes = 128,
          .scratch_bytes = 192,
          .live_bytes = 64,
          .blocks = {{64, 8, 0, 1}}};
}

// The same, with an open size, a constraint of each kind and an empty output.
Program MadeUpOpen(int level = 1) {
  const Dim n = Dim::Named("n", {.min = 2, .max = 99, .hint = 4});
  Program program = MadeUp(level);
  program.outputs.push_back({"none"});
  for (Step& step : program.steps) step.arguments.push_back({Space::kSymbols});
  OpenSizes& open = program.open.emplace();
  open.formulas.symbols = {*AsSymbol(n)};
  FormulaWriter f(open.formulas);
  open.conditions = {{f.Add(n), Constraint::Relation::kAtLeast, f.Add(3),
                      Constraint::Kind::kGuard, "assumed"},
                     {f.Add(Mod(n, 2)), Constraint::Relation::kEqual, f.Add(0),
                      Constraint::Kind::kDemand, "needed"}};
  open.tensors = {{DataType::kInt8, f.AddAll({n, n})}};
  open.inputs = {f.AddAll({2, n})};
  open.outputs = {f.AddAll({2, n}), f.AddAll({0, n + 1})};
  open.steps.assign(
      2, {f.Add(CeilDiv(n, 4)), f.Add(n - 8), f.AddAll({0, 2, 64, 0, 0}),
          f.AddAll({8 * n, 0, 0, 0, 0}), f.AddAll({n}), f.Add(Min(n, 9)),
          f.Add(Max(n, 9))});
  open.turns = {f.Add(2)};
  open.blocks = {{f.Add(64), f.Add(n)}};
  open.copy = f.Add(64);
  open.arena_bytes = f.Add(64 + RoundUp(16 * n, 64));
  open.scratch_bytes = f.Add(64 * n);
  SetFigures(open.formulas.EvaluateAtHints(), program);
  return program;
}

std::string Stored(const std::vector<Program>& programs) {
  const std::string path = testing::TempDir() + "/m.weld";
  EXPECT_EQ(Write(path, programs), absl::OkStatus());
  return std::string(AsText(MapFile(path).value()));
}

absl::StatusOr<Program> Load(std::string_view bytes) {
  absl::StatusOr<Reader> reader = Reader::Open("m.weld", ToBuffer(bytes));
  if (!reader.ok()) return reader.status();
  return reader->Read(0, *ThreadPool::Create(1).value());
}

TEST(Weld, AProgramComesBackWhole) {
  const std::string bytes = Stored({MadeUp(2)});
  const Program program = Load(bytes).value();
  EXPECT_TRUE(Stored({program}) == bytes);
  EXPECT_EQ(program.instructions, X86Level(2));
  EXPECT_EQ(program.inputs[0].name.size(), 3U);
  EXPECT_EQ(AsText(program.constants[1]), "bias");
  EXPECT_EQ(program.in_place.value().copy, 64);
  EXPECT_EQ(program.steps[1].arguments[0].stride, 32);
  EXPECT_TRUE(program.steps[1].parallel && program.steps[1].flush_subnormals);
  EXPECT_EQ(program.repeats.at(0).count, 2);
  EXPECT_EQ(program.scratch_bytes, 192);
}

TEST(Weld, WeightsStayInTheFileAndAreStoredOnce) {
  const Buffer file = ToBuffer(Stored({MadeUp(2), MadeUp(3)}));
  const Reader reader = Reader::Open("m.weld", file).value();
  const auto pool = ThreadPool::Create(2).value();
  const std::byte* weights = reader.Read(0, *pool)->constants[0].data();
  EXPECT_EQ(reader.Read(1, *pool)->constants[0].data(), weights);
  EXPECT_TRUE(weights > file.data() && weights < file.data() + file.size());
  EXPECT_EQ((weights - file.data()) % 64, 0);
}

TEST(Weld, EveryTruncationAndEveryChangedByteIsAnError) {
  const std::string whole = Stored({MadeUp()});
  for (size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THAT(Load(whole.substr(0, i)).status().message(),
                HasSubstr("m.weld: is truncated"));
    std::string changed = whole;
    changed[i] ^= 1 << i % 8;
    EXPECT_FALSE(Load(changed).ok()) << "byte " << i;
  }
  EXPECT_TRUE(absl::IsDataLoss(Load(whole + "x").status()));
  EXPECT_THAT(Load("{\"version\": 1}").status().message(),
              HasSubstr("not a .weld file"));
}

TEST(Weld, AMisalignedListIsRefusedDespiteItsChecksum) {
  const std::string whole = Stored({MadeUp()});
  Header header;
  std::memcpy(&header, whole.data(), sizeof(header));
  int misaligned = 0;
  // Some of these words are offsets, which then lead into a list.
  for (size_t i = 0; i < header.metadata_bytes; i += 4) {
    std::string changed = whole;
    changed[sizeof(header) + i] += 4;
    header.metadata_checksum =
        Checksum({changed.substr(sizeof(header), header.metadata_bytes)});
    std::memcpy(changed.data(), &header, sizeof(header));
    if (Load(changed).status().message().ends_with("misaligned")) ++misaligned;
  }
  // At least the shapes of both ports and both steps.
  EXPECT_GE(misaligned, 4);
}

TEST(Weld, ANewerVersionIsCalledSo) {
  std::string bytes = Stored({MadeUp()});
  bytes[offsetof(Header, version)] = 99;
  EXPECT_THAT(Load(bytes).status().message(), HasSubstr("format version 99"));
}

TEST(Weld, TheBestTargetThatRunsIsChosen) {
  const Reader reader =
      Reader::Open("m.weld",
                   ToBuffer(Stored({MadeUp(3), MadeUp(4), MadeUp(2)})))
          .value();
  for (int level : {2, 3, 4}) {
    EXPECT_EQ(reader.targets()[reader.Choose(X86Level(level)).value()],
              MadeUp(level).target);
  }
  InstructionSet no_fma = X86Level(4);
  std::erase(no_fma.features, "fma");
  EXPECT_EQ(reader.Choose(no_fma).value(), 2U);
  EXPECT_THAT(reader.Choose(X86Level(1)).status().message(),
              HasSubstr("level 2 needs popcnt, sse3"));
  EXPECT_THAT(reader.Choose({"aarch64"}).status().message(),
              HasSubstr("needs an x86-64 CPU"));
}

TEST(Weld, APlanThatLeadsOutsideIsRefusedDespiteItsChecksum) {
  const std::vector<std::function<void(Program&)>> faults = {
      [](Program& p) { p.steps[0].entry = 70; },
      [](Program& p) { p.steps[0].tasks = -1; },
      [](Program& p) { p.steps[0].arguments[1].index = 2; },
      [](Program& p) { p.steps[0].arguments[2].offset = 128; },
      [](Program& p) { p.steps[0].arguments[3].space = Space{5}; },
      [](Program& p) { p.steps[0].arguments[3].space = Space::kSymbols; },
      [](Program& p) { p.steps[0].summary.sources = {2}; },
      [](Program& p) { p.repeats[0].count = 3; },
      [](Program& p) { p.repeats[0].count = INT64_MAX; },
      [](Program& p) { p.repeats[0].end = 3; },
      [](Program& p) { p.in_place->copy = 100; },
      [](Program& p) { p.in_place->output = 1; },
      [](Program& p) { p.scratch_bytes = INT64_MAX - 63; },
      [](Program& p) { p.inputs[0].type.shape = {-1}; },
      [](Program& p) { p.outputs.push_back(p.outputs[0]); },
      [](Program& p) { p.blocks[0].last_step = 2; }};
  for (size_t i = 0; i < faults.size(); ++i) {
    Program program = MadeUp();
    faults[i](program);
    EXPECT_TRUE(absl::IsDataLoss(Load(Stored({program})).status())) << i;
  }
}

TEST(Weld, AFileGetsTheLowestVersionThatHoldsIt) {
  const auto version = [](const std::vector<Program>& programs) {
    return Stored(programs)[offsetof(Header, version)];
  };
  Program empty = MadeUp();
  empty.inputs.push_back({"none", {DataType::kInt8, {0, 3}}});
  EXPECT_EQ(version({MadeUp(2), MadeUp(3)}), 1);
  EXPECT_EQ(version({MadeUp(), MadeUp()}), 2);
  EXPECT_EQ(version({MadeUpOpen()}), 2);
  EXPECT_EQ(version({empty}), 2);
  EXPECT_EQ(Load(Stored({empty})).status(), absl::OkStatus());
}

TEST(Weld, AnOpenProgramComesBackWhole) {
  const std::string bytes = Stored({MadeUpOpen()});
  const Program program = Load(bytes).value();
  EXPECT_TRUE(Stored({program}) == bytes);
  EXPECT_EQ(program.open.value().formulas.symbols.at(0).options.max, 99);
  EXPECT_EQ(InputType(program, 0).ToString(), "int64[2,n]");
  EXPECT_EQ(OutputType(program, 1).ToString(), "float32[0,n+1]");
  EXPECT_EQ(ConstraintsOf(program).at(0).ToString(), "n >= 3");
  EXPECT_EQ(ConstraintsOf(program).at(1).reason, "needed");
  EXPECT_EQ(Sizing::Of(program, {{2, 10}}).value().scratch_bytes(), 640);
  EXPECT_TRUE(NeedsAnotherProgram(Sizing::Of(program, {{2, 2}}).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(Sizing::Of(program, {{2, 5}}).status()));
}

TEST(Weld, ATargetsProgramsComeInOrderAndShareTheirWeights) {
  const Reader reader =
      Reader::Open("m.weld", ToBuffer(Stored({MadeUpOpen(2), MadeUpOpen(3),
                                              MadeUp(2), MadeUp(3)})))
          .value();
  const auto pool = ThreadPool::Create(1).value();
  const std::vector<Program> programs =
      reader.ReadAllLike(reader.Choose(X86Level(4)).value(), *pool).value();
  ASSERT_EQ(programs.size(), 2U);
  EXPECT_EQ(programs[1].target, "level 3");
  EXPECT_TRUE(programs[0].open && !programs[1].open);
  EXPECT_EQ(programs[0].constants[0].data(), programs[1].constants[0].data());
  EXPECT_TRUE(reader.is_open());
}

// It gives MadeUp's first constant, and holds one of its own.
Packer PackerOf(const Program& program) {
  return {{.target = program.target,
           .instructions = program.instructions,
           .constants = {ToBuffer("source")},
           .outputs = {{"0", {DataType::kUint8, {16, 64}}}}},
          {program.constants[0]}};
}

absl::StatusOr<Reader> Compact(const Program& program, const Packer& packer) {
  const std::string path = testing::TempDir() + "/compact.weld";
  WELDNN_RETURN_IF_ERROR(Write(path, {program}, {.packers = {packer}}));
  return Reader::Open(path);
}

TEST(Weld, ACompactFileGetsItsWeightsFromItsPacker) {
  const Program program = MadeUp();
  const Reader reader = Compact(program, PackerOf(program)).value();
  const auto pool = ThreadPool::Create(1).value();
  const Program unpacked = reader.Read(0, *pool).value();
  EXPECT_EQ(unpacked.constants[0].data(), nullptr);
  EXPECT_EQ(unpacked.constants[0].size(), 1000);

  const auto run = [](const Program& packer) {
    EXPECT_EQ(AsText(packer.constants.at(0)), "source");
    return std::vector{ToBuffer(std::string(1024, 'p'))};
  };
  const Program packed = reader.ReadAllLike(0, *pool, run).value().at(0);
  EXPECT_EQ(AsText(packed.constants[0]), std::string(1000, 'p'));
  EXPECT_EQ(AsText(packed.constants[1]), "bias");
}

TEST(Weld, APackerThatDoesNotFitIsRefused) {
  const std::vector<std::function<void(Program&)>> faults = {
      [](Program& x) { x.outputs.clear(); },
      [](Program& x) { x.outputs[0].type.shape[0] = 15; },
      [](Program& x) { x.inputs = x.outputs; },
      [](Program& x) { x.instructions = X86Level(4); },
      [](Program& x) { x.arena_bytes = -64; }};
  const Program program = MadeUp();
  const auto pool = ThreadPool::Create(1).value();
  for (size_t i = 0; i < faults.size(); ++i) {
    Packer packer = PackerOf(program);
    faults[i](packer.program);
    EXPECT_TRUE(
        absl::IsDataLoss(Compact(program, packer)->Read(0, *pool).status()))
        << i;
  }
}

TEST(Weld, AConstantInTheAnnexIsStoredAsItsPlace) {
  const Buffer annex = ToBuffer(std::string(64, '-') + std::string(1000, 'a'));
  Program program = MadeUp();
  program.constants[0] = annex.Slice(64, 1000);
  const std::string path = testing::TempDir() + "/reply.weld";
  ASSERT_EQ(Write(path, {program}, {.annex = annex}), absl::OkStatus());
  const Buffer file = MapFile(path).value();
  EXPECT_THAT(AsText(file), testing::Not(HasSubstr("aaaa")));

  const auto read = [&](const Buffer& given) {
    return Reader::Open("reply", file, given)
        ->Read(0, *ThreadPool::Create(1).value());
  };
  const Program back = read(annex).value();
  EXPECT_EQ(back.constants[0].data(), annex.data() + 64);
  EXPECT_EQ(back.constants[0].size(), 1000);
  EXPECT_EQ(AsText(back.constants[1]), "bias");
  for (const int64_t size : {0, 1, 1063})
    EXPECT_THAT(read(annex.Slice(0, size)).status().message(),
                HasSubstr("points outside"))
        << size;
}

TEST(Weld, MalformedFormulasAreRefusedDespiteTheirChecksum) {
  const std::vector<std::function<void(OpenSizes&)>> faults = {
      [](OpenSizes& x) { x.formulas.rows[0] = {0, 1, 0}; },
      [](OpenSizes& x) { x.formulas.rows[0] = {0, 0, -1}; },
      [](OpenSizes& x) { x.formulas.rows[0] = {5}; },
      [](OpenSizes& x) { x.formulas.symbols[0].options.min = 0; },
      [](OpenSizes& x) { x.conditions[0].left = 1000; },
      [](OpenSizes& x) { x.tensors[0].shape[0] = -1; },
      [](OpenSizes& x) { x.inputs[0][1] = x.scratch_bytes; },
      [](OpenSizes& x) { x.outputs[0].pop_back(); },
      [](OpenSizes& x) { x.steps[1].strides.pop_back(); },
      [](OpenSizes& x) { x.steps.pop_back(); },
      [](OpenSizes& x) { x.turns.clear(); },
      [](OpenSizes& x) { x.blocks[0].bytes = 1000; },
      [](OpenSizes& x) { x.arena_bytes = 1000; }};
  for (size_t i = 0; i < faults.size(); ++i) {
    Program program = MadeUpOpen();
    faults[i](program.open.value());
    EXPECT_TRUE(absl::IsDataLoss(Load(Stored({program})).status())) << i;
  }
}

TEST(Weld, WhateverOpenProgramLoadsCanBeShownAndSized) {
  const std::string whole = Stored({MadeUpOpen()});
  Header header;
  std::memcpy(&header, whole.data(), sizeof(header));
  for (size_t i = 0; i < header.metadata_bytes; ++i) {
    for (const int bits : {1, 4, 128}) {
      std::string changed = whole;
      changed[sizeof(header) + i] ^= bits;
      header.metadata_checksum =
          Checksum({changed.substr(sizeof(header), header.metadata_bytes)});
      std::memcpy(changed.data(), &header, sizeof(header));
      const absl::StatusOr<Program> program = Load(changed);
      if (!program.ok()) continue;
      for (const Constraint& constraint : ConstraintsOf(*program))
        EXPECT_NE(constraint.ToString(), "");
      if (const auto sizing = Sizing::Of(*program, {{2, 10}}); sizing.ok())
        EXPECT_EQ(CheckProgram(sizing->ToFixed()), absl::OkStatus()) << i;
    }
  }
}

}  // namespace
}  // namespace weldnn::weld

// The numbers behind every estimate of time. They describe a core with two FMA
// units and two load ports; what differs between CPUs is in the Target.
//
// A name ends in its unit. Estimates only rank candidates, so the ratios matter
// more than the values.

#ifndef WELDNN_PASSES_SCHEDULE_COST_MODEL_H_
#define WELDNN_PASSES_SCHEDULE_COST_MODEL_H_

#include <cstdint>

namespace weldnn::passes::cost {

inline constexpr int64_t kFloatBytes = 4;

// A step of a register tile takes as long as the slowest of these three.
inline constexpr double kFmaCycles = 0.5;
inline constexpr double kLoadCycles = 0.5;
inline constexpr double kFmaLatencyCycles = 4.5;
// Loads are never quite free, least of all the weights', which come from L2.
inline constexpr double kExposedLoadCycles = 0.02;
inline constexpr double kExposedWeightLoadCycles = 0.1;

// Around a tile's steps. The last two are for each vector of sums.
inline constexpr double kTileSetupCycles = 8;
inline constexpr double kSumStoreCycles = 1;
inline constexpr double kSumPauseCycles = 3;  // Stored, and later loaded again.
// Of a panel that leaves a narrower last tile, which doubles the code.
inline constexpr double kNarrowTailFactor = 1.03;

// How fast a task gets its band of the input ready.
inline constexpr double kInPlaceBytesPerCycle = 48;
inline constexpr double kStagedBytesPerCycle = 12;
inline constexpr double kWinogradBytesPerCycle = 8;
// Of what streams in from beyond L2, prefetching hides all but about this.
inline constexpr double kExposedBytesPerCycle = 32;
// Of reading weights that are widened too, over just reading them.
inline constexpr double kWideningFactor = 2;

// Sizes, in units of a core's L2 cache.
inline constexpr double kNearWeightsInL2s = 0.25;  // Stay while tiles pass.
inline constexpr double kKeptBandInL2s = 0.5;      // Stays while panels pass.
inline constexpr double kFarWeightsInL2s = 2;      // More come from memory.

inline constexpr double kTaskSetupCycles = 100;
// Of the slowest thread's last task, over any other.
inline constexpr double kLatenessFactor = 1.06;
// Of a call at the hints, over a smaller or a larger one.
inline constexpr double kHintWeight = 2;
// Handing work to other threads and waiting for them.
inline constexpr double kHandOverCycles = 8000;

// For a vector of a node outside a register tile.
inline constexpr double kQuickVectorCycles = 1;
inline constexpr double kSlowVectorCycles = 8;

// For a vector at one point of Winograd's patch or tile.
inline constexpr double kTransformCycles = 4;
// Of the smaller of a conv's times for arithmetic and for reading weights, what
// prefetching does not hide.
inline constexpr double kUnhiddenFraction = 0.3;
// Winograd must take less than this of the direct time to be worth its
// rounding.
inline constexpr double kWinogradTimeFraction = 0.9;

}  // namespace weldnn::passes::cost

#endif  // WELDNN_PASSES_SCHEDULE_COST_MODEL_H_

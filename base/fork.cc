#include "base/fork.h"

#include <pthread.h>

namespace weldnn {
namespace {

// Delays read, and a fork writes. It goes ahead of later delays, or threads
// that compile in turns could keep it waiting for ever.
constexpr pthread_rwlock_t kUnlocked =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
constinit pthread_rwlock_t gate = kUnlocked;

// It changes only while the process has one thread.
constinit uint32_t generation = 1;

[[gnu::constructor]] void WatchForks() {
  pthread_atfork([] { pthread_rwlock_wrlock(&gate); },
                 [] { pthread_rwlock_unlock(&gate); },
                 [] {
                   gate = kUnlocked;  // Forgets the threads that were waiting.
                   ++generation;
                 });
}

}  // namespace

uint32_t ProcessGeneration() { return generation; }

ForkDelay::ForkDelay() { pthread_rwlock_rdlock(&gate); }

ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&gate); }

}  // namespace weldnn

// Prints the float32 FMA peak in GFLOP/s, the memory read bandwidth in GB/s,
// and the peak of exact products of bytes in GOP/s, or 0 if it is not known.
//
// Usage: limits THREADS

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

// As many independent sums as hide the latency of an FMA and fit the registers.
#if defined(__AVX512F__)
enum { kVectorBytes = 64, kSums = 24 };
#elif defined(__AVX__)
enum { kVectorBytes = 32, kSums = 12 };
#elif defined(__aarch64__)
enum { kVectorBytes = 16, kSums = 24 };
#else
enum { kVectorBytes = 16, kSums = 12 };
#endif

enum {
  kTrials = 7,
  kSteps = 1 << 22,
  // Well beyond any last-level cache.
  kBufferBytes = 1 << 30,
  kHugePageBytes = 1 << 21,
  // A core's prefetchers keep more lines in flight for several streams.
  kStreams = 4,
};

typedef float Vector __attribute__((vector_size(kVectorBytes)));

// `sum` gains kDepth products in each lane of 32 bits.
#if defined(__AVX512VNNI__)
enum { kDepth = 4 };
#define DOT(sum, x) __asm__("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(x))
#elif defined(__AVXVNNI__)
enum { kDepth = 4 };
#define DOT(sum, x) __asm__("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(x))
#elif defined(__AVX2__)
enum { kDepth = 2 };
#define DOT(sum, x)                                  \
  do {                                               \
    Vector product;                                  \
    __asm__("vpmaddwd %2, %2, %1; vpaddd %1, %0, %0" \
            : "+v"(sum), "=&v"(product)              \
            : "v"(x));                               \
  } while (0)
#elif defined(__ARM_FEATURE_DOTPROD)
enum { kDepth = 4 };
#define DOT(sum, x) __asm__("sdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(x))
#else
enum { kDepth = 0 };
#define DOT(sum, x) (sum) += (x)
#endif

typedef struct {
  pthread_t thread;
  const Vector* data;
  size_t stream_length;
  // Keeps the compiler from knowing the operands, and from dropping the result.
  volatile Vector opaque;
} Worker;

// The attribute keeps clang from splitting 512-bit vectors in two.
__attribute__((min_vector_width(8 * kVectorBytes))) static void* MultiplyAdd(
    void* argument) {
  Worker* worker = argument;
  const Vector factor = worker->opaque;
  Vector sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = worker->opaque;
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (int i = 0; i < kSums; ++i) sums[i] = sums[i] * factor + factor;
  }
  for (int i = 0; i < kSums; ++i) worker->opaque = sums[i];
  return NULL;
}

__attribute__((min_vector_width(8 * kVectorBytes))) static void* AddDots(
    void* argument) {
  Worker* worker = argument;
  const Vector factor = worker->opaque;
  Vector sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = worker->opaque;
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (int i = 0; i < kSums; ++i) DOT(sums[i], factor);
  }
  for (int i = 0; i < kSums; ++i) worker->opaque = sums[i];
  return NULL;
}

static void* Read(void* argument) {
  Worker* worker = argument;
  const size_t length = worker->stream_length;
  Vector sums[kStreams] = {0};
  for (size_t at = 0; at < length; ++at) {
#pragma unroll
    for (int i = 0; i < kStreams; ++i) sums[i] += worker->data[i * length + at];
  }
  for (int i = 0; i < kStreams; ++i) worker->opaque = sums[i];
  return NULL;
}

static double Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static void Require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static double BestSeconds(void* (*work)(void*), Worker* workers, int threads) {
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double start = Now();
    for (int i = 0; i < threads; ++i) {
      Require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0,
              "Cannot start a thread");
    }
    for (int i = 0; i < threads; ++i) pthread_join(workers[i].thread, NULL);
    const double seconds = Now() - start;
    if (trial == 0 || seconds < best) best = seconds;
  }
  return best;
}

int main(int argc, char** argv) {
  const int threads = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
  Require(threads > 0, "Usage: limits THREADS");
  Vector* buffer = aligned_alloc(kHugePageBytes, kBufferBytes);
  Worker* workers = aligned_alloc(_Alignof(Worker), threads * sizeof(Worker));
  Require(buffer && workers, "Out of memory");
  madvise(buffer, kBufferBytes, MADV_HUGEPAGE);
  // Pages that were never written would all be the one page of zeros.
  memset(buffer, 1, kBufferBytes);

  // A few lines short, so that the streams fall into different cache sets.
  const size_t length = kBufferBytes / sizeof(Vector) / kStreams / threads - 40;
  for (int i = 0; i < threads; ++i) {
    workers[i] = (Worker){.data = buffer + i * kStreams * length,
                          .stream_length = length};
  }
  const size_t lanes = kVectorBytes / sizeof(float);
  const double flops = 2.0 * kSteps * kSums * lanes * threads;
  const double bytes = (double)length * kStreams * sizeof(Vector) * threads;
  const double fma_seconds = BestSeconds(MultiplyAdd, workers, threads);
  const double read_seconds = BestSeconds(Read, workers, threads);
  const double dot_seconds = BestSeconds(AddDots, workers, threads);
  printf("%f %f %f\n", 1e-9 * flops / fma_seconds, 1e-9 * bytes / read_seconds,
         1e-9 * flops * kDepth / dot_seconds);
  free(workers);
  free(buffer);
  return 0;
}

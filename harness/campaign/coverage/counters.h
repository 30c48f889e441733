#pragma once

#include <cstdint>
#include <span>

#include "harness/workers/shared_memory.h"

namespace borrowfuzz {

// For Outcome::feedback. libFuzzer finds them by their section, and clears them before each case.
std::span<uint8_t> feedback_counters();

// Those, and the counters of edges in instrumented code.
void clear_counters();

// Which counters any case has reached. It outlives the child that adds to it.
class ReachedCounters {
 public:
  ReachedCounters();

  // Adds those that are not zero now. True if any is new.
  bool add();
  uint64_t count() const;

 private:
  SharedBytes reached_;
};

}  // namespace borrowfuzz

#include "harness/campaign/coverage/counters.h"

#include <algorithm>
#include <cstring>

// The linker defines these only in a program that has instrumented code.
extern "C" {
[[gnu::weak]] extern uint8_t __start___sancov_cntrs[];
[[gnu::weak]] extern uint8_t __stop___sancov_cntrs[];
}

namespace borrowfuzz {
namespace {

// libFuzzer clears and scans these for each case, so more would cost speed.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] alignas(64) uint8_t feedback[1 << 14];

std::span<uint8_t> edge_counters() { return {__start___sancov_cntrs, __stop___sancov_cntrs}; }

size_t counter_count() { return std::size(feedback) + edge_counters().size(); }

// `reached` is 0xff or 0 for each counter, so that eight can be tested at once.
bool add_to(uint8_t* reached, std::span<const uint8_t> counters) {
  uint64_t news = 0;
  size_t i = 0;
  for (uint64_t now = 0, before = 0; i + 8 <= counters.size(); i += 8) {
    std::memcpy(&now, &counters[i], 8);
    std::memcpy(&before, &reached[i], 8);
    news |= now & ~before;
  }
  for (; i < counters.size(); ++i) news |= counters[i] & ~reached[i];
  if (news == 0) return false;
  for (i = 0; i < counters.size(); ++i) reached[i] |= counters[i] != 0 ? 0xff : 0;
  return true;
}

}  // namespace

std::span<uint8_t> feedback_counters() { return feedback; }

void clear_counters() {
  std::ranges::fill(feedback, 0);
  std::ranges::fill(edge_counters(), 0);
}

ReachedCounters::ReachedCounters() : reached_(counter_count()) {}

bool ReachedCounters::add() {
  auto* reached = static_cast<uint8_t*>(reached_.data());
  const bool new_feedback = add_to(reached, feedback);
  return add_to(reached + std::size(feedback), edge_counters()) || new_feedback;
}

uint64_t ReachedCounters::count() const {
  return std::ranges::count(std::span(static_cast<uint8_t*>(reached_.data()), counter_count()),
                            0xff);
}

}  // namespace borrowfuzz

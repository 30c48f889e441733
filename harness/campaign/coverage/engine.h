#pragma once

#include "harness/campaign/recorder.h"

// The work of a coverage job, in whichever program it ends up.
namespace borrowfuzz {

inline constexpr bool kHasLibFuzzer = BORROWFUZZ_HAS_LIBFUZZER;

// Defined only if kHasLibFuzzer.
void fuzz_here(const Judge& judge, const Assignment& assignment, CaseQueue& queue, JobState& state);

// Sends the path of each file to remove.
void prune_here(const Judge& judge, const Assignment& assignment);

}  // namespace borrowfuzz

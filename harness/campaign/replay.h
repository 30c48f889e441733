#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/campaign/case_seed.h"
#include "harness/campaign/judge.h"

namespace borrowfuzz {

// For cases that people wrote, which may be far larger than a campaign's.
inline constexpr CaseLimits kLimitsForFiles{Seconds(120 * kSlowdown), 8192};

// A stored case may have come from a file or a package, and be too large for a campaign's limits.
bool is_large(std::string_view text);
CaseLimits limits_for(std::string_view text, const CaseLimits& usual);

// Checks each case in workers. A crash, hang or memory overrun is a violation in that
// case's outcome. A case has no outcome only if a signal asked to stop first.
std::vector<std::optional<Outcome>> check_cases(const Judge& judge,
                                                std::span<const std::unique_ptr<Case>> cases,
                                                const CheckOptions& options,
                                                Depth depth = Depth::Thorough);

struct Replayed {
  std::optional<Outcome> outcome;
  std::string unreadable;  // why, if this release cannot read the text
};

// The same for the texts of stored cases. Judge::key tells which finding a violation belongs to.
std::vector<Replayed> replay(const Judge& judge, std::span<const std::string> texts,
                             const CheckOptions& options);

// The same for a case that killed its worker before it had a text: makes it again, and checks it.
Replayed replay(const Judge& judge, CaseSeed seed, const CheckOptions& options);

}  // namespace borrowfuzz

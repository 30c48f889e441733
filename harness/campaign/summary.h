#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "db/database.h"

namespace borrowfuzz {

// What `run` and `nightly` print at their end.
struct Summary {
  db::RunId run = 0;
  uint64_t seed = 0;
  double seconds = 0;
  bool stopped = false;
  std::vector<db::Tally> tallies;  // those of replays are left out of the totals
  std::vector<db::Finding> findings;
  std::vector<std::string> lost;
};

nlohmann::ordered_json to_json(const Summary& summary);

// Counts adds each pass's tables of checks, features and measures.
enum class SummaryDetail : uint8_t { Totals, Counts };
std::string to_text(const Summary& summary, SummaryDetail detail);

}  // namespace borrowfuzz

#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "harness/subjects/outcome.h"

// How `check` and `repro` show an outcome.
namespace borrowfuzz::cli {

std::string_view name(Verdict verdict);

// "well-formed: U2, E over W at bb3[1] on _2", with the detail on the lines below.
std::string describe(const Violation& violation);
// For stdout, where they may be in colour.
std::string to_text(const Violation& violation);
std::string to_text(const Unmet& unmet);

// Adds "verdict", "reason", "violations" and "unmet" to the object.
void add_outcome(nlohmann::ordered_json& object, const Outcome& outcome);

}  // namespace borrowfuzz::cli

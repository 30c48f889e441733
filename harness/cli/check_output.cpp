#include "harness/cli/check_output.h"

#include <array>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/cli/outcome_output.h"
#include "harness/support/colour.h"
#include "reports/json.h"
#include "reports/words.h"

namespace borrowfuzz::cli {

void print_as_json(std::span<const CheckedFunction> checked,
                   std::span<const RustFindings::Stored> stored) {
  nlohmann::ordered_json functions = nlohmann::ordered_json::array();
  for (const CheckedFunction& function : checked) {
    functions.push_back({{"name", function.name}, {"file", function.file}});
    if (function.line != 0) functions.back()["line"] = function.line;
    if (!function.detail.empty()) functions.back()["detail"] = function.detail;
    add_outcome(functions.back(), *function.outcome);
  }
  nlohmann::ordered_json document{{"functions", std::move(functions)}};
  for (const auto& [key, source, file] : stored) {
    document["findings"].push_back(
        {{"id", key.id()}, {"invariant", key.invariant}, {"source", source}, {"case", file}});
  }
  fmt::print("{}", reports::json_text(document));
}

void print_as_text(std::span<const CheckedFunction> checked,
                   std::span<const RustFindings::Stored> stored) {
  std::array<size_t, 3> verdicts{};
  std::map<std::string, size_t> unsupported;
  size_t violations = 0, unmet = 0;
  for (const CheckedFunction& function : checked) {
    const Outcome& outcome = *function.outcome;
    ++verdicts[static_cast<size_t>(outcome.verdict)];
    if (outcome.verdict == Verdict::Unsupported) ++unsupported[outcome.reason];
    violations += outcome.violations.size();
    unmet += outcome.unmet.size();
    if (function.is_quiet && outcome.verdict == Verdict::Accepted && !function.fails()) continue;
    std::string line = function.file;
    if (function.line != 0) line += fmt::format(":{}", function.line);
    line += fmt::format(": {}: {}", function.name, name(outcome.verdict));
    for (const std::string& part : {outcome.reason, function.detail})
      if (!part.empty()) line += ": " + part;
    fmt::print("{}\n", reports::one_line(line));
    for (const Violation& violation : outcome.violations) fmt::print("  {}\n", to_text(violation));
    for (const Unmet& expectation : outcome.unmet) fmt::print("  {}\n", to_text(expectation));
  }
  fmt::print("\n{}: {} accepted, {} rejected, {} unsupported; {}\n",
             counted(checked.size(), "function"), verdicts[0], verdicts[1], verdicts[2],
             styled(violations + unmet == 0 ? Style::Green : Style::Red,
                    counted(violations, "violation") + ", " + counted(unmet, "unmet expectation")));
  for (const auto& [cause, count] : unsupported)
    fmt::print("  {:6} unsupported: {}\n", count, reports::one_line(cause));
  for (const auto& [key, source, file] : stored) {
    fmt::print("{}\n", reports::one_line(fmt::format("finding {}: {} in {}, kept as {}", key.id(),
                                                     reports::title(key), source, file.string())));
  }
}

}  // namespace borrowfuzz::cli

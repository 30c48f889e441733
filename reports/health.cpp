#include "reports/health.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "reports/words.h"

namespace borrowfuzz::reports {
namespace {

constexpr size_t kNightsCompared = 7;
constexpr uint64_t kFewestCases = 100;
// A shared machine easily halves a night's work; a quarter is no longer noise.
constexpr uint64_t kTolerableDrop = 4;

// Something expected this many times is missed by chance once in 20,000 nights.
constexpr double kSurelySeen = 10;

using Tallies = std::vector<const db::Tally*>;

// Counters that stand at zero tonight, or are gone, though one of those nights' rates says that
// they should not.
std::set<std::string> vanished(db::Counts db::Tally::* counts, const db::Tally& tonight,
                               std::span<const db::Tally* const> before) {
  std::set<std::string> names;
  for (const db::Tally* tally : before)
    for (const auto& [counter, value] : tally->*counts)
      if (static_cast<double>(value) * tonight.cases > kSurelySeen * tally->cases)
        names.insert(counter);
  for (const auto& [counter, value] : tonight.*counts)
    if (value != 0) names.erase(counter);
  return names;
}

void judge_scope(const std::string& where, const db::Tally& tonight, Tallies before,
                 std::vector<std::string>& warnings) {
  std::set<std::string> unchecked = vanished(
      &db::Tally::checks, tonight, std::span(before).last(std::min<size_t>(before.size(), 1)));
  for (const auto& [invariant, count] : tonight.checks)
    if (count == 0) unchecked.insert(invariant);
  const std::set<std::string> features = vanished(&db::Tally::features, tonight, before);

  std::ranges::sort(before, {}, &db::Tally::cases);
  const uint64_t usual = before.empty() ? 0 : before[before.size() / 2]->cases;
  if (tonight.cases < kFewestCases || tonight.cases < usual / kTolerableDrop)
    warnings.push_back(
        fmt::format("Few cases in {}: {}{}", where, amount(tonight.cases),
                    usual > tonight.cases ? ", against the usual " + amount(usual) : ""));
  if (tonight.cases == 0) return;
  if (tonight.checks.empty() && unchecked.empty()) unchecked.emplace("any invariant");
  if (!unchecked.empty())
    warnings.push_back(fmt::format("Never checked in {}: {}", where, fmt::join(unchecked, ", ")));
  if (!features.empty())
    warnings.push_back(
        fmt::format("No longer generated in {}: {}", where, fmt::join(features, ", ")));
}

}  // namespace

std::vector<std::string> health_warnings(std::span<const Night> nights) {
  std::vector<std::string> warnings;
  if (nights.empty()) return warnings;
  const Night& tonight = nights.back();
  for (const std::string& loss : tonight.run.all_losses()) warnings.push_back("Lost work: " + loss);
  if (tonight.run.status == db::RunStatus::Running) return warnings;
  if (tonight.run.status == db::RunStatus::Stopped) warnings.emplace_back("Stopped early");
  if (tonight.fuzzed.empty()) warnings.emplace_back("Few cases: nothing was fuzzed");

  const auto earlier =
      nights.first(nights.size() - 1).last(std::min(nights.size() - 1, kNightsCompared));
  for (const auto& [where, tally] : tonight.fuzzed) {
    Tallies before;
    for (const Night& night : earlier)
      if (night.fuzzed.contains(where)) before.push_back(&night.fuzzed.at(where));
    judge_scope(where, tally, before, warnings);
  }
  // Plain runs each take one subject, so only nights are expected to repeat themselves.
  if (!earlier.empty() && tonight.run.start.kind == "nightly")
    for (const auto& [where, tally] : earlier.back().fuzzed)
      if (!tonight.fuzzed.contains(where))
        warnings.push_back(fmt::format("Did not run, though it did the night before: {}", where));
  return warnings;
}

}  // namespace borrowfuzz::reports

#include "reports/history.h"

#include <algorithm>

#include <fmt/format.h>

#include "reports/health.h"
#include "reports/words.h"

namespace borrowfuzz::reports {
namespace {

constexpr size_t kRecentNights = 90;

}  // namespace

History::History(const db::Database& database, std::optional<db::RunId> last) {
  const auto snapshot = database.snapshot();
  runs_ = database.runs();
  for (size_t i = 0; i < runs_.size(); ++i) run_index_[runs_[i].id] = i;
  findings_ = database.findings();
  for (const db::Finding& finding : findings_) findings_by_id_[finding.id] = &finding;
  for (const db::Change& change : database.changes()) lives_[change.finding].push_back(change);
  read_nights(database, last);
  gather_news();
  warnings_ = health_warnings(nights_);
}

void History::read_nights(const db::Database& database, std::optional<db::RunId> last) {
  const auto is_nightly = [](const db::Run& run) { return run.start.kind == "nightly"; };
  const bool any_nightly = std::ranges::any_of(runs_, is_nightly);
  for (size_t i = last ? run_index_.at(*last) + 1 : runs_.size();
       i-- > 0 && nights_.size() < kRecentNights;) {
    if (any_nightly && !is_nightly(runs_[i])) continue;
    Night& night = nights_.emplace_back(Night{runs_[i]});
    for (const db::Tally& tally : database.tallies(night.run.id)) {
      if (tally.engine == db::kReplayEngine) continue;
      db::Tally& sum = night.fuzzed[scope(tally.subject, tally.target)];
      sum.version = tally.version;
      sum.add(tally);
      // Which invariants an outside target answers for depends on how it is declared. One that it
      // stops answering for is still missed, against the night before.
      if (tally.target != db::kBuiltinTarget)
        std::erase_if(sum.checks, [](const auto& count) { return count.second == 0; });
    }
  }
  std::ranges::reverse(nights_);
}

void History::gather_news() {
  if (nights_.empty()) return;
  // A night that did not get as far as its report told nobody, so its news is still news.
  size_t since = 0;
  for (const Night& night : nights().first(nights_.size() - 1))
    if (night.run.status <= db::RunStatus::Stopped) since = run_index_.at(night.run.id) + 1;
  for (const db::Finding& finding : findings_)
    if (run_index_.at(finding.changed_run) >= since)
      news_.push_back({&finding, life(finding).back().state});
  std::ranges::sort(news_, {},
                    [](const News& item) { return std::pair(item.change, item.finding); });
}

const db::Finding* History::finding(const std::string& id) const {
  const auto found = findings_by_id_.find(id);
  return found == findings_by_id_.end() ? nullptr : found->second;
}

std::span<const db::Change> History::life(const db::Finding& finding) const {
  return lives_.at(finding.id);
}

const db::Change* History::change_at(const db::Finding& finding, const db::Run& run) const {
  const db::Change* latest = nullptr;
  for (const db::Change& change : life(finding))
    if (run_index_.at(change.run) <= run_index_.at(run.id)) latest = &change;
  return latest;
}

std::string History::headline() const {
  if (nights_.empty()) return "Nothing has run yet";
  std::map<db::State, size_t> counts;
  for (const News& item : news_) ++counts[item.change];
  std::vector<std::string> parts;
  for (const auto& [state, count] : counts)
    parts.push_back(
        fmt::format("{} {}", count, state == db::State::Open ? "no longer flaky" : name(state)));
  return fmt::format("{}{}", parts.empty() ? "No change" : fmt::to_string(fmt::join(parts, ", ")),
                     warnings_.empty() ? "" : "; the night was unhealthy");
}

}  // namespace borrowfuzz::reports

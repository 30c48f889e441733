#include "harness/campaign/ledger.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "harness/campaign/recorder.h"
#include "harness/support/log.h"
#include "reports/words.h"

namespace borrowfuzz {
namespace {

// Each commit waits for the disk. A kill loses at most this much of the counts, and no finding.
constexpr Seconds kCommitInterval{1};

}  // namespace

Ledger::Ledger(db::Database& database, db::ActiveRun run) : database_(database), run_(run) {
  for (const db::Finding& finding : database.findings()) {
    states_before_[finding.key] = finding.state;
    if (finding.is_triaged()) triaged_.push_back(finding.id);
  }
}

bool Ledger::has_untriaged_finding() const {
  return std::ranges::any_of(entries_, [&](const auto& entry) {
    return std::ranges::count(triaged_, entry.second.key.id()) == 0;
  });
}

db::Sighting& Ledger::pending_for(const db::FindingKey& key) {
  const auto found = std::ranges::find(pending_.sightings, key, &db::Sighting::key);
  if (found != pending_.sightings.end()) return *found;
  return pending_.sightings.emplace_back(db::Sighting{key, 0, {}});
}

void Ledger::add_sighting(const Judge& judge, db::Sighting sighting) {
  const db::FindingKey& key = sighting.key;
  db::StoredCase& stored = sighting.cases.front();
  const auto [found, is_first] =
      entries_.try_emplace(fingerprint(key), Entry{key, &judge, stored, UINT32_MAX, true});
  Entry& entry = found->second;
  if (is_first) {
    const auto before = states_before_.find(key);
    const bool is_open = before != states_before_.end() && before->second != db::State::Fixed;
    // An outside target is too slow to reduce the same finding every night.
    if (is_open && judge.target && database_.cases(key.id()).smallest.reduced)
      entry.awaits_reduction = false;
    announcements_.push_back(fmt::format("found {}{} in {}: {}", key.id(), is_open ? " again" : "",
                                         reports::scope(key.subject, key.target),
                                         reports::one_line(reports::title(key))));
  }
  db::Sighting& pending = pending_for(key);
  pending.hits += sighting.hits;
  const bool is_earliest = stored.index < entry.first.index;
  if (!is_earliest && stored.statements >= entry.fewest_statements) return;
  if (is_earliest) entry.first = stored;
  entry.fewest_statements = std::min(entry.fewest_statements, stored.statements);
  pending.cases.push_back(std::move(stored));
}

bool Ledger::add_repeats(uint64_t finding_fingerprint, uint64_t count) {
  const auto found = entries_.find(finding_fingerprint);
  if (found == entries_.end()) return false;
  pending_for(found->second.key).hits += count;
  return true;
}

void Ledger::add_reduced(const Entry& entry, db::StoredCase smallest) {
  announcements_.push_back(fmt::format("reduced {} from {} to {}", entry.key.id(),
                                       entry.first.statements,
                                       counted(smallest.statements, "statement")));
  pending_for(entry.key).cases.push_back(std::move(smallest));
}

void Ledger::add_loss(const std::string& what) {
  log::warn(what);
  pending_.lost.push_back(what);
}

const Ledger::Entry* Ledger::next_to_reduce(uint64_t settled) {
  for (auto& [finding_fingerprint, entry] : entries_) {
    if (entry.first.index < settled && std::exchange(entry.awaits_reduction, false)) return &entry;
  }
  return nullptr;
}

bool Ledger::is_due() const {
  return !announcements_.empty() ||
         std::chrono::steady_clock::now() - last_commit_ >= kCommitInterval;
}

void Ledger::commit() {
  database_.record(run_, std::exchange(pending_, {}));
  last_commit_ = std::chrono::steady_clock::now();
  for (const std::string& announcement : std::exchange(announcements_, {})) log::info(announcement);
}

}  // namespace borrowfuzz

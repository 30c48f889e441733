#include "harness/nightly/recheck.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "harness/campaign/reduction.h"
#include "harness/support/log.h"
#include "harness/workers/process.h"
#include "reports/words.h"

namespace borrowfuzz {
namespace {

using Clock = std::chrono::steady_clock;
using enum db::ReplayResult;

constexpr size_t kBatch = 512;
// A result that would change a finding's state must come this many times in a row. One that fails
// every other time passes for fixed on one night in 32, and once known to be flaky, on next to
// none.
constexpr int kConfirmations = 5, kFlakyConfirmations = 20;
// After every case that a campaign generates, which have seeds to offer.
constexpr uint64_t kReplayIndex = uint64_t{1} << 62;

bool was_checked(std::string_view invariant, const Judge& judge, const Outcome& outcome) {
  const auto invariants = judge.invariants();
  const auto found = std::ranges::find(invariants, invariant);
  if (found == invariants.end()) return outcome.verdict != Verdict::Unsupported;
  return outcome.checks[found - invariants.begin()] != 0;
}

std::vector<Replayed> replay_with_expectations(const Judge& judge,
                                               std::span<const std::string> texts,
                                               const CheckOptions& options) {
  std::vector<Replayed> results = replay(judge, texts, options);
  for (Replayed& result : results)
    if (result.outcome) add_unmet_as_violations(*result.outcome);
  return results;
}

}  // namespace

void add_unmet_as_violations(Outcome& outcome) {
  for (const Unmet& unmet : outcome.unmet)
    outcome.violations.push_back(
        {.invariant = std::string(kExpectation),
         .shape = fmt::format("{}, not {}", unmet.got, unmet.expected),
         .point = unmet.block,
         .place = unmet.place,
         .detail = fmt::format("the case expects {}, and got {}", unmet.expected, unmet.got)});
}

std::optional<db::ReplayResult> result_for(const db::FindingKey& key, const Judge& judge,
                                           const Outcome& outcome) {
  bool hidden = false;
  for (const Violation& violation : outcome.violations) {
    if (judge.key(violation) == key) return Failed;
    hidden |= violation.invariant == key.invariant ||
              std::ranges::count(kSurvivalInvariants, violation.invariant) != 0;
  }
  const bool clean = outcome.violations.empty() && outcome.verdict != Verdict::Unsupported;
  if (clean || (!hidden && was_checked(key.invariant, judge, outcome))) return Passed;
  return std::nullopt;
}

// One stored case of a finding, and how its replays have gone.
struct Recheck::Trial {
  const db::Finding* finding;
  std::string text;
  std::vector<CaseSeed> seeds;  // of the cases that have no text, which the database counts as one
  int passed = 0, failed = 0;
  std::string undecided;  // why it gave neither result

  std::optional<db::ReplayResult> result() const {
    if (failed != 0) return passed != 0 ? Flaky : Failed;
    return undecided.empty() ? std::optional(Passed) : std::nullopt;
  }

  bool needs_another() const {
    if (!undecided.empty() || result() == Flaky) return false;
    const db::State state = finding->state;
    const bool as_before = state == (failed != 0 ? db::State::Open : db::State::Fixed);
    const int wanted = state == db::State::Flaky ? kFlakyConfirmations : kConfirmations;
    return passed + failed < (as_before ? 1 : wanted);
  }
};

void Recheck::findings() {
  std::vector<db::Finding> ours = database_.findings();
  std::erase_if(ours, [&](const db::Finding& finding) { return !is_ours(finding); });
  for (size_t from = 0; from < ours.size() && !stop_requested(); from += kBatch)
    replay_findings(std::span(ours).subspan(from, std::min(kBatch, ours.size() - from)));
}

void Recheck::replay_findings(std::span<const db::Finding> findings) {
  const Clock::time_point began = Clock::now();
  std::vector<Trial> trials;
  for (const db::Finding& finding : findings) {
    std::optional<Trial> textless;
    for (db::StoredCase& stored : database_.cases(finding.id).all) {
      if (!stored.text.empty()) {
        trials.push_back({&finding, std::move(stored.text)});
        continue;
      }
      if (!textless) textless = {&finding};
      if (!stored.seed.empty()) textless->seeds.emplace_back(parse_number(stored.seed));
    }
    if (textless) trials.push_back(std::move(*textless));
  }

  std::vector<Trial*> pending;
  for (Trial& trial : trials) pending.push_back(&trial);
  while (!pending.empty()) {
    try_once(pending);
    if (stop_requested()) return;
    std::erase_if(pending, [](const Trial* trial) { return !trial->needs_another(); });
  }

  std::vector<db::Replay> replays;
  for (const Trial& trial : trials) {
    if (replays.empty() || replays.back().finding != trial.finding->id)
      replays.push_back({trial.finding->id});
    if (trial.result())
      replays.back().cases[trial.text] = *trial.result();
    else if (trial.finding->state != db::State::Fixed)
      log::warn(fmt::format("{} cannot be shown fixed: {}", trial.finding->id, trial.undecided));
  }
  // Sightings go first, so that a finding met in another's case is not for a moment fixed.
  commit(Clock::now() - began);
  database_.record(run_, replays);
}

void Recheck::try_once(std::span<Trial* const> trials) {
  std::vector<std::string> texts;
  for (const Trial* trial : trials)
    if (!trial->text.empty()) texts.push_back(trial->text);
  const std::vector<Replayed> results = replay_with_expectations(judge_, texts, options_);
  auto next = results.begin();
  for (Trial* trial : trials) {
    const bool is_first = trial->passed + trial->failed == 0;
    const Replayed replayed = trial->text.empty() ? replay_seeds(*trial) : *next++;
    trial->undecided = replayed.unreadable;
    if (!replayed.outcome) continue;
    const Outcome& outcome = *replayed.outcome;
    if (is_first) note(trial->text, outcome, &trial->finding->key);
    if (const auto result = result_for(trial->finding->key, judge_, outcome))
      ++(result == Passed ? trial->passed : trial->failed);
    else
      trial->undecided = outcome.violations.empty() ? "a stored case is now unsupported"
                                                    : "a stored case now fails in another way";
  }
}

// That of the first seed that does not pass, if there is one.
Replayed Recheck::replay_seeds(const Trial& trial) const {
  Replayed replayed{.unreadable = "it has neither a case nor a seed; `triage` can close it"};
  for (const CaseSeed seed : trial.seeds) {
    replayed = replay(judge_, seed, options_);
    if (!replayed.outcome || result_for(trial.finding->key, judge_, *replayed.outcome) != Passed)
      break;
  }
  return replayed;
}

size_t Recheck::corpus(std::span<const std::string> texts, Seconds time) {
  const Clock::time_point began = Clock::now();
  size_t done = 0;
  while (done < texts.size() && !stop_requested() && (done == 0 || Clock::now() - began < time)) {
    const Clock::time_point batch_began = Clock::now();
    const auto batch = texts.subspan(done, std::min(kBatch, texts.size() - done));
    const std::vector<Replayed> results = replay_with_expectations(judge_, batch, options_);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (results[i].outcome) note(batch[i], *results[i].outcome, nullptr);
      if (!results[i].unreadable.empty()) log::debug(results[i].unreadable);
    }
    commit(Clock::now() - batch_began);
    done += batch.size();
  }
  return done;
}

void Recheck::reduce(Seconds time) {
  const Clock::time_point began = Clock::now();
  for (const db::Finding& finding : database_.findings(run_.id)) {
    const Seconds left = time - (Clock::now() - began);
    if (left <= Seconds(0) || stop_requested()) return;
    if (!is_ours(finding) || finding.state == db::State::Fixed ||
        finding.key.invariant == kExpectation)
      continue;
    const db::StoredCase smallest = database_.cases(finding.id).smallest;
    if (smallest.reduced || smallest.index != kReplayIndex) continue;
    Pool pool;
    pool.start(
        reduction_job(judge_, options_, finding.key, smallest, left, [&](db::StoredCase reduced) {
          database_.record(run_, {.sightings = {{finding.key, 0, {std::move(reduced)}}}});
        }));
    while (pool.running() != 0 && !stop_requested()) pool.wait(Seconds(0.1));
  }
}

bool Recheck::is_ours(const db::Finding& finding) const {
  return finding.key.subject == judge_.subject->name && finding.key.target == judge_.target_name;
}

void Recheck::note(const std::string& text, const Outcome& outcome,
                   const db::FindingKey* kept_for) {
  ++checked_;
  if (text.empty()) return;  // there is no case to keep for another finding
  for (const Violation& violation : outcome.violations) {
    const db::FindingKey key = judge_.key(violation);
    if (kept_for != nullptr && key == *kept_for) continue;
    db::Sighting& sighting = sightings_.try_emplace(key, db::Sighting{key, 0}).first->second;
    ++sighting.hits;
    if (sighting.cases.empty() || outcome.statements < sighting.cases[0].statements)
      sighting.cases = {{.text = text,
                         .statements = outcome.statements,
                         .index = kReplayIndex,
                         .point = violation.point,
                         .place = violation.place,
                         .detail = violation.detail}};
  }
}

void Recheck::commit(Seconds spent) {
  db::Batch batch{{{.subject = std::string(judge_.subject->name),
                    .target = judge_.target_name,
                    .engine = std::string(db::kReplayEngine),
                    .cases = std::exchange(checked_, 0),
                    .seconds = spent.count()}}};
  for (auto& [key, sighting] : std::exchange(sightings_, {}))
    batch.sightings.push_back(std::move(sighting));
  database_.record(run_, batch);
  for (const db::Sighting& sighting : batch.sightings)
    if (announced_.insert(sighting.key).second)
      log::info(fmt::format("found {} in a replayed case of {}: {}", sighting.key.id(),
                            reports::scope(sighting.key.subject, sighting.key.target),
                            reports::one_line(reports::title(sighting.key))));
}

}  // namespace borrowfuzz

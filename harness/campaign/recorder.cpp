#include "harness/campaign/recorder.h"

#include <algorithm>
#include <bit>

namespace borrowfuzz {

uint64_t fingerprint(const db::FindingKey& key) {
  uint64_t hash = 0;
  for (const std::string* part : {&key.subject, &key.target, &key.invariant, &key.rule, &key.shape})
    hash = Choices::mix(hash + std::hash<std::string>{}(*part));
  return hash;
}

db::StoredCase to_stored(const Case* failing, const Violation& violation) {
  return {.text = failing != nullptr ? failing->text() : "",
          .statements = failing != nullptr ? failing->statements() : 0,
          .point = violation.point,
          .place = violation.place,
          .detail = violation.detail};
}

void Recorder::count(const Outcome& outcome) {
  ++state_.cases;
  state_.accepted += outcome.verdict == Verdict::Accepted ? 1 : 0;
  if (outcome.verdict == Verdict::Unsupported && outcome.violations.empty()) ++state_.unsupported;
  state_.statements += outcome.statements;
  for (size_t i = 0; i < Outcome::kMaxCounters; ++i) {
    state_.checks[i] += outcome.checks[i];
    state_.measures[i] += outcome.measures[i];
  }
  for (uint64_t rest = outcome.features; rest != 0; rest &= rest - 1)
    ++state_.features[std::countr_zero(rest)];
}

JobState::Finding* Recorder::find(uint64_t wanted) {
  for (JobState::Finding& finding : std::span(state_.findings).first(state_.finding_count))
    if (finding.fingerprint == wanted) return &finding;
  if (state_.finding_count == JobState::kMaxFindings) return nullptr;
  state_.findings[state_.finding_count] = {wanted, 0, UINT32_MAX};
  return &state_.findings[state_.finding_count++];
}

void Recorder::record(const Case* tested, const Outcome& outcome, uint64_t number,
                      std::optional<uint64_t> seed) {
  // Every violation counts, not just the first, so that a common one cannot hide a rare one.
  for (const Violation& violation : outcome.violations) {
    const db::FindingKey key =
        judge_.key(tested != nullptr ? violation : while_generating(violation));
    JobState::Finding* finding = find(fingerprint(key));
    if (finding == nullptr) {
      ++state_.dropped;
    } else if (outcome.statements >= finding->fewest_statements) {
      ++finding->repeats;
    } else {
      db::StoredCase stored = to_stored(tested, violation);
      stored.seed = seed ? std::to_string(*seed) : "";
      stored.index = campaign_index(assignment_.shard, number);
      Channel{assignment_.channel_descriptor}.send(encode(db::Sighting{key, 1, {stored}}));
      finding->fewest_statements = outcome.statements;
      if (assignment_.fail_fast && std::ranges::count(assignment_.triaged, key.id()) == 0)
        queue_.closed = true;
    }
  }
  count(outcome);
}

}  // namespace borrowfuzz

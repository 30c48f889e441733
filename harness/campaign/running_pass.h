#pragma once

#include <chrono>
#include <deque>

#include "harness/campaign/campaign.h"
#include "harness/campaign/ledger.h"
#include "harness/campaign/recorder.h"

namespace borrowfuzz {

// The supervisor's view of the jobs of one pass, which start when it is made.
class RunningPass {
 public:
  // `time` is its share of the campaign's, after which the supervisor will close it.
  RunningPass(const Pass& pass, const CampaignOptions& options, Seconds time, Pool& pool,
              Ledger& ledger);

  size_t running_jobs() const;
  bool has_begun() const { return queue_->next != 0; }
  // The jobs finish the cases that they have taken, and take no more.
  void close() { queue_->closed = true; }
  // Every case with a lower index than this has been checked, and what it showed has been sent.
  uint64_t settled_index() const;

  // The counts so far.
  db::Tally tally() const { return tally_since({}); }
  // Tells the ledger what the jobs have counted since the last call.
  void report();
  std::vector<std::string> losses() const;

 private:
  struct Slot {
    Shared<JobState> state;
    std::array<uint64_t, JobState::kMaxFindings> repeats_reported{};
    bool is_running = false;
    int kills = 0;
  };

  void start(size_t job);
  db::Tally tally_since(const db::Tally& earlier) const;

  const Pass& pass_;
  const CampaignOptions& options_;
  Pool& pool_;
  Ledger& ledger_;
  Shared<CaseQueue> queue_;
  std::deque<Slot> slots_;
  db::Tally reported_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace borrowfuzz

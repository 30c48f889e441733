#include "harness/campaign/reduction.h"

#include <algorithm>

#include "generators/reducer.h"
#include "harness/campaign/recorder.h"
#include "harness/campaign/replay.h"
#include "harness/subjects/registry.h"

namespace borrowfuzz {
namespace {

using Clock = std::chrono::steady_clock;
using Cases = std::span<const std::unique_ptr<Case>>;

// All that follows a batch's first failure is wasted, so batches are smaller than a campaign's.
constexpr size_t kBatchShare = 16;

struct Witness {
  size_t index;  // of the case that shows the finding
  Violation violation;
};

// Reducing is fastest with all candidates in one contained child. If one of them kills that child,
// or killing it is the finding, each gets a child of its own.
class FindingReducer {
 public:
  FindingReducer(const Judge& judge, const CaseLimits& limits, const db::FindingKey& finding,
                 const db::StoredCase& original, Seconds time, Channel channel)
      : judge_(judge),
        limits_(limits),
        finding_(finding),
        original_(original),
        time_(time),
        channel_(channel) {}

  void run() {
    const bool is_fatal =
        !judge_.target && std::ranges::count(kSurvivalInvariants, finding_.invariant) != 0;
    Containment whole(limits_, Containment::Temper::Patient);
    if (is_fatal || whole.run([&] { reduce_together(); })) whole.run([&] { reduce_apart(); });
  }

 private:
  void reduce_together() {
    const std::unique_ptr<Case> smallest = smallest_by([&](Cases cases) { return look(cases); });
    send(*smallest, look({&smallest, 1}));
  }

  void reduce_apart() {
    Containment hasty(limits_, Containment::Temper::Hasty);
    hasty.expect(finding_.invariant);
    const std::unique_ptr<Case> smallest =
        smallest_by([&](Cases cases) { return look_apart(hasty, cases); });
    // Haste may have taken a slow case for an endless one.
    Containment patient(limits_, Containment::Temper::Patient);
    std::optional<Witness> witness = look_apart(patient, {&smallest, 1});
    if (witness && witness->violation.invariant.empty()) witness = look({&smallest, 1});
    send(*smallest, witness);
  }

  std::unique_ptr<Case> smallest_by(const std::function<std::optional<Witness>(Cases)>& find) {
    const auto first_failing = [&](Cases candidates) {
      const std::optional<Witness> witness = find(candidates);
      return witness ? witness->index : candidates.size();
    };
    const auto reduction = reduce_in_batches(*read_case(*judge_.subject, original_.text),
                                             std::max<size_t>(1, judge_.batch_size() / kBatchShare),
                                             first_failing, time_ - (Clock::now() - began_));
    // What is stored is the text, so that is what the last look must be at.
    return read_case(*judge_.subject, reduction.smallest->text());
  }

  std::optional<Witness> look(Cases cases) const {
    // A thorough check of a large case could outlast a hasty limit without hanging.
    const Depth depth = finding_.invariant == kNoHang ? Depth::Sampled : Depth::Thorough;
    std::vector<Outcome> outcomes(cases.size());
    judge_.check(cases, outcomes, depth);
    for (size_t i = 0; i < cases.size(); ++i) {
      for (Violation& violation : outcomes[i].violations)
        if (judge_.key(violation) == finding_) return Witness{i, std::move(violation)};
    }
    return std::nullopt;
  }

  // The witness of a case that the child survived has only its index.
  std::optional<Witness> look_apart(Containment& containment, Cases cases) {
    Containment::begin_case(/*waits=*/true);
    const std::optional<Violation> death = containment.run([&] {
      const std::optional<Witness> witness = look(cases);
      *shown_by_ = witness ? witness->index : cases.size();
    });
    if (!death)
      return *shown_by_ < cases.size() ? std::optional(Witness{*shown_by_, {}}) : std::nullopt;
    if (cases.size() == 1)
      return judge_.key(*death) == finding_ ? std::optional(Witness{0, *death}) : std::nullopt;
    const size_t half = cases.size() / 2;
    if (auto witness = look_apart(containment, cases.first(half))) return witness;
    std::optional<Witness> witness = look_apart(containment, cases.subspan(half));
    if (witness) witness->index += half;
    return witness;
  }

  void send(const Case& smallest, const std::optional<Witness>& witness) const {
    if (!witness) return;
    db::StoredCase stored = to_stored(&smallest, witness->violation);
    stored.seed = original_.seed;
    stored.index = original_.index;
    stored.reduced = true;
    channel_.send(encode(db::Sighting{finding_, 0, {stored}}));
  }

  const Judge& judge_;
  const CaseLimits limits_;
  const db::FindingKey& finding_;
  const db::StoredCase& original_;
  const Seconds time_;
  const Channel channel_;
  const Clock::time_point began_ = Clock::now();
  Shared<size_t> shown_by_;
};

}  // namespace

Job reduction_job(const Judge& judge, const CheckOptions& options, const db::FindingKey& finding,
                  const db::StoredCase& original, Seconds time,
                  const std::function<void(db::StoredCase)>& done) {
  const auto work = [=](Channel channel) {
    plant_faults(options.faults);
    FindingReducer(judge, limits_for(original.text, options.limits), finding, original, time,
                   channel)
        .run();
  };
  const auto receive = [done](std::string_view message) {
    done(decode<db::Sighting>(message).cases.front());
  };
  return {work, receive, nullptr, judge.target != nullptr};
}

}  // namespace borrowfuzz

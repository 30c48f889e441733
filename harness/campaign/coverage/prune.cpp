#include "core/support/input_error.h"
#include "corpus/corpus.h"
#include "harness/campaign/coverage/counters.h"
#include "harness/campaign/coverage/engine.h"
#include "harness/support/text_file.h"

namespace borrowfuzz {

// A greedy cover, smallest case first. A case that fails is kept, whatever it reaches.
void prune_here(const Judge& judge, const Assignment& assignment) {
  const auto files = Corpus(assignment.corpus).files(assignment.subject);
  ReachedCounters reached;
  const auto is_worth_keeping = [&](const std::filesystem::path& file) {
    std::unique_ptr<Case> stored;
    try {
      stored = read_case(*judge.subject, read_text_file(file));
    } catch (const InputError&) {
      return false;  // cut short by a kill
    }
    Outcome outcome{.feedback = feedback_counters()};
    clear_counters();
    judge.check({&stored, 1}, {&outcome, 1}, Depth::Sampled);
    return reached.add() || !outcome.violations.empty();
  };
  const auto check = [&](uint64_t number, uint64_t) {
    if (!is_worth_keeping(files[number]) && Corpus::is_ours(files[number]))
      Channel{assignment.channel_descriptor}.send(files[number].string());
  };

  const Shared<CaseQueue> queue;
  const Shared<Cursor> cursor;
  queue->total = files.size();
  Containment containment(from_setup(assignment.setup).limits, Containment::Temper::Hasty);
  work_through(*queue, *cursor, containment, {1, check, [](uint64_t, const Violation&, bool) {}});
}

}  // namespace borrowfuzz

#include "harness/workers/case_queue.h"

#include <algorithm>
#include <utility>

#include "harness/workers/process.h"

namespace borrowfuzz {
namespace {

using Clock = std::chrono::steady_clock;

// Sizes the batches of a queue with a deadline, by the pace of the batch before.
class Pace {
 public:
  Pace(const CaseQueue& queue, size_t batch_size)
      : deadline_(batch_size > 1 ? queue.deadline : std::nullopt), most_(batch_size) {}

  size_t next_batch() const {
    if (!deadline_) return most_;
    // Starting a target costs as much as several cases, so tiny batches would gain nothing.
    constexpr size_t kLeastShare = 16;
    const size_t least = std::max<size_t>(1, most_ / kLeastShare);
    const double fitting = Seconds(*deadline_ - last_end_).count() * cases_a_second_;
    return static_cast<size_t>(std::clamp<double>(fitting, least, most_));
  }

  void finished(uint64_t cases) {
    if (!deadline_) return;
    const Clock::time_point began = std::exchange(last_end_, Clock::now());
    cases_a_second_ = static_cast<double>(cases) / Seconds(last_end_ - began).count();
  }

 private:
  const std::optional<Clock::time_point> deadline_;
  const size_t most_;
  Clock::time_point last_end_ = Clock::now();
  double cases_a_second_ = 0;
};

bool has_work(CaseQueue& queue, Cursor& cursor, size_t batch_size) {
  if (cursor.begin < cursor.end) return !stop_requested();
  if (!queue.is_open()) return false;
  const uint64_t first = queue.next.fetch_add(batch_size, std::memory_order_relaxed);
  cursor.begin.store(first, std::memory_order_release);
  cursor.end = std::min(queue.total, first + batch_size);
  cursor.step = batch_size;
  return first < cursor.end;
}

void check_all(CaseQueue& queue, Cursor& cursor, const QueueWork& work) {
  for (Pace pace(queue, work.batch_size); has_work(queue, cursor, pace.next_batch());) {
    const uint64_t end = std::min(cursor.end, cursor.begin + cursor.step);
    Containment::begin_case();
    work.check(cursor.begin, end);
    pace.finished(end - cursor.begin);
    cursor.begin.store(end, std::memory_order_release);
    cursor.step = std::min<uint64_t>(2 * cursor.step, work.batch_size);
  }
}

}  // namespace

bool CaseQueue::is_open() const { return !closed && !stop_requested(); }

void work_through(CaseQueue& queue, Cursor& cursor, Containment& containment,
                  const QueueWork& work) {
  std::optional<Violation> unreported;
  while (true) {
    const uint64_t first = cursor.begin;
    std::optional<Violation> death = containment.run([&] {
      if (unreported) {
        work.died(first, *unreported, true);
        ++cursor.begin;
      }
      check_all(queue, cursor, work);
    });
    if (!death) return;
    if (unreported && cursor.begin == first) {
      work.died(first, *std::exchange(unreported, std::nullopt), false);
      ++cursor.begin;
      continue;
    }
    if (cursor.begin >= cursor.end)
      throw HarnessFailure("a worker died between two cases: " + death->detail);
    const uint64_t suspects = std::min(cursor.step, cursor.end - cursor.begin);
    cursor.step = std::max<uint64_t>(suspects / 2, 1);
    unreported = suspects == 1 ? std::move(death) : std::nullopt;
  }
}

}  // namespace borrowfuzz

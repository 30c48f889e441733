#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "harness/workers/containment.h"

namespace borrowfuzz {

// The numbers from 0 below `total`, which jobs take in order. It lives in shared memory.
struct CaseQueue {
  std::atomic<uint64_t> next;
  uint64_t total;
  std::atomic<bool> closed;
  // When it is due to be closed, if ever. Jobs take no larger a batch than they can finish by then.
  std::optional<std::chrono::steady_clock::time_point> deadline;

  bool is_open() const;
};

// The numbers that one job has taken and not finished. It lives in shared memory too, so that the
// job goes on from there after any of its processes has died.
struct Cursor {
  std::atomic<uint64_t> begin;
  uint64_t end;
  uint64_t step;  // how many are checked at once
};

struct QueueWork {
  size_t batch_size = 1;
  std::function<void(uint64_t begin, uint64_t end)> check;
  // Reports a case on which `check` died. If looking at the case kills again, this is called once
  // more with `may_look` false.
  std::function<void(uint64_t number, const Violation& death, bool may_look)> died;
};

// Works until the queue is empty or closed, in contained children. A batch that kills one is split
// until the case is found.
void work_through(CaseQueue& queue, Cursor& cursor, Containment& containment,
                  const QueueWork& work);

}  // namespace borrowfuzz

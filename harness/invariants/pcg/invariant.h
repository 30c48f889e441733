#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/pcg/observer.h"
#include "core/pcg/print.h"
#include "generators/choices.h"
#include "harness/subjects/subject.h"

namespace borrowfuzz::pcg {

// The counts that the pcg subject reports beside its checks.
enum class Measure : uint8_t { Probes, ProbesEqual, ProbesReviving };

// Where in the analysis a check is made.
struct Where {
  enum class Kind : uint8_t { Start, Step, Edge, DrawnStates };

  Kind kind = Kind::Start;
  mir::BlockId block = 0;
  mir::BlockId to = 0;  // Edge
  Point point;          // Step
};

// What the invariants share while they watch one case.
struct Inspection {
  const Function* function = nullptr;
  Outcome* outcome = nullptr;
  Depth depth = Depth::Sampled;
  uint64_t seed =
      0;  // from the case alone, so that its samples are the same wherever it is checked
  Where where;
  // One mistake upsets many invariants, from there on. Only the first violation on each local is
  // reported, and the first on the borrow graph (kNone).
  std::vector<TreeId> blamed;
};

struct Witness {
  std::string_view rule;
  TreeId place = kNone;  // kNone if it lies in the borrow graph
  std::string detail;
};

// Watches the analysis, and counts and reports its own checks. One lasts for many cases.
class Invariant : public Observer {
 public:
  void attach(Inspection& inspection, std::string_view name, size_t index) {
    inspection_ = &inspection;
    name_ = name;
    index_ = index;
  }

  // Whether to call `reached`, and `stepped` for a phase. Those are most of the calls.
  virtual bool watches_statements() const { return false; }
  virtual bool watches_phase(Phase /*phase*/) const { return false; }
  // Called instead of all the others, for a program that the borrow checker rejects.
  virtual void rejected(const mir::Program& /*program*/) {}
  // Called with states that were drawn directly, and their join.
  virtual void joined_drawn(std::span<const Arrival> /*arrivals*/, const State& /*state*/) {}

 protected:
  const Function& function() const { return *inspection_->function; }
  const PlaceTree& tree() const { return function().tree; }
  Printer print() const { return Printer(function()); }
  bool thorough() const { return inspection_->depth == Depth::Thorough; }
  // How many paths or runs to take. Each costs more than the analysis, so a large function gets
  // few.
  size_t sample_count() const {
    return thorough() ? std::clamp(4000U / function().cfg.location_count(), 1U, 16U) : 1;
  }
  Choices sampler(uint64_t sample = 0) const {
    return Choices(inspection_->seed + (sample << 8) + index_);
  }
  Outcome& outcome() const { return *inspection_->outcome; }
  Inspection& inspection() const { return *inspection_; }

  void count() const { ++outcome().checks[index_]; }
  [[gnu::cold]] void fail(const Witness& witness) const;

 private:
  Inspection* inspection_ = nullptr;
  std::string_view name_;
  size_t index_ = 0;
};

// Each line of invariants.def declares the function that makes one.
#define INVARIANT(name, make) std::unique_ptr<Invariant> make();
#include "harness/invariants/pcg/invariants.def"
#undef INVARIANT

}  // namespace borrowfuzz::pcg

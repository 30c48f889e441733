#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/pcg/analysis.h"
#include "generators/pcg/states.h"
#include "harness/invariants/pcg/invariant.h"

namespace borrowfuzz::pcg {

inline constexpr std::array kInvariantNames{
#define INVARIANT(name, make) std::string_view(name),
#include "harness/invariants/pcg/invariants.def"
#undef INVARIANT
};

// Runs the analysis under the eyes of the invariants, and compares it with the case's expectations.
class Inspector : private Observer {
 public:
  // Bit i of `selection` switches on kInvariantNames[i].
  explicit Inspector(uint32_t selection = ~0U);

  // The checker has just judged the program.
  void inspect(const mir::Program& program, const polonius::BorrowChecker& checker, bool accepted,
               Depth depth, Outcome& outcome);

 private:
  void began(const Function& function, const State& state) override;
  void joined(mir::BlockId block, std::span<const Arrival> arrivals, const State& state) override;
  void conformed(Arrival arrival, mir::BlockId to, Actions actions, const State& state,
                 const State& goal) override;
  void summarised(mir::BlockId block, const State& before, Actions actions,
                  const State& state) override;
  void started(mir::BlockId block, const State& state) override;
  void reached(mir::Location location, const State& state) override;
  void stepped(Point point, const Effects& effects, Actions actions, const State& state) override;
  void crossed(Arrival exit, mir::BlockId to, Actions actions, const State& state) override;
  void ended() override;

  void join_drawn_states();
  void give_feedback(uint32_t occasion, Actions actions);
  void compare(const mir::Program& program, const mir::CapabilityExpectation& expectation,
               std::string_view got);

  Analysis analysis_;
  Inspection inspection_;
  std::vector<std::unique_ptr<Invariant>> invariants_;
  std::vector<Invariant*> statement_watchers_;
  std::array<std::vector<Invariant*>, 4> phase_watchers_;

  generators::StateGenerator state_generator_{analysis_.function()};
  Join join_{analysis_.function().tree, analysis_.function().cfg};
  std::array<State, 3> drawn_;
  State joined_, scratch_;
};

}  // namespace borrowfuzz::pcg

#include "harness/invariants/pcg/inspector.h"

#include "core/mir/text.h"
#include "core/pcg/allowance.h"

namespace borrowfuzz::pcg {
namespace {

// Of what the text fixes: place and type ids differ between a generated case and its parsed form.
uint64_t fingerprint(const mir::Body& body) {
  uint64_t hash = body.locals.size();
  for (const mir::Block& block : body.blocks) {
    hash = hash * 31 + static_cast<uint64_t>(block.terminator.kind);
    for (const mir::Statement& statement : block.statements) {
      if (statement.kind == mir::StatementKind::Assign)
        hash = hash * 131 + body.places[statement.place].local;
    }
  }
  return Choices::mix(hash);
}

}  // namespace

Inspector::Inspector(uint32_t selection) {
  constexpr std::array kMakers{
#define INVARIANT(name, make) &(make),
#include "harness/invariants/pcg/invariants.def"
#undef INVARIANT
  };
  for (size_t index = 0; index < kMakers.size(); ++index) {
    if ((selection >> index & 1) == 0) continue;
    Invariant& invariant = *invariants_.emplace_back(kMakers[index]());
    invariant.attach(inspection_, kInvariantNames[index], index);
    if (invariant.watches_statements()) statement_watchers_.push_back(&invariant);
    for (size_t phase = 0; phase < phase_watchers_.size(); ++phase) {
      if (invariant.watches_phase(static_cast<Phase>(phase)))
        phase_watchers_[phase].push_back(&invariant);
    }
  }
}

void Inspector::inspect(const mir::Program& program, const polonius::BorrowChecker& checker,
                        bool accepted, Depth depth, Outcome& outcome) {
  inspection_.function = accepted ? &analysis_.function() : nullptr;
  inspection_.outcome = &outcome;
  inspection_.depth = depth;
  inspection_.seed = fingerprint(program.body);
  inspection_.blamed.clear();
  if (accepted) {
    analysis_.run(program, checker, *this);
    if (outcome.violations.empty()) join_drawn_states();
  } else {
    for (const auto& invariant : invariants_) invariant->rejected(program);
  }
  for (const mir::CapabilityExpectation& expectation : program.body.expected_capabilities) {
    if (!accepted || !analysis_.function().cfg.is_reachable(expectation.block)) {
      compare(program, expectation, accepted ? "unreachable" : "rejected");
    }
  }
}

void Inspector::compare(const mir::Program& program, const mir::CapabilityExpectation& expectation,
                        std::string_view got) {
  constexpr std::array<std::string_view, 4> kExpected{"none", "W", "R", "E"};
  const std::string_view expected = kExpected[static_cast<size_t>(expectation.capability)];
  if (got == expected) return;
  inspection_.outcome->unmet.push_back(
      {"bb" + std::to_string(program.body.blocks[expectation.block].number),
       mir::print_place(program, expectation.place), std::string(expected), std::string(got)});
}

void Inspector::join_drawn_states() {
  // Enough that a reduced case nearly always meets the same shape again.
  const int rounds = inspection_.depth == Depth::Thorough ? 100 : 1;
  inspection_.where = {Where::Kind::DrawnStates};
  Choices choices(inspection_.seed);
  for (int round = 0; round < rounds; ++round) {
    const size_t count = choices.between(2, drawn_.size());
    state_generator_.generate(choices, std::span(drawn_).first(count));
    std::array<Arrival, 3> arrivals{};
    joined_ = drawn_[0];
    for (size_t i = 0; i < count; ++i) {
      arrivals[i] = {kNone, &drawn_[i]};
      if (i > 0) join_.run(joined_, scratch_ = drawn_[i]);
    }
    for (const auto& invariant : invariants_)
      invariant->joined_drawn(std::span(arrivals).first(count), joined_);
  }
}

void Inspector::give_feedback(uint32_t occasion, Actions actions) {
  if (inspection_.outcome->feedback.empty()) return;
  const Function& function = analysis_.function();
  for (const Action& action : actions) {
    uint32_t shape = occasion;
    const auto add = [&](auto part) { shape = shape * 17 + static_cast<uint32_t>(part); };
    add(action.kind);
    if (action.place != kNone) {
      const TreePlace& place = function.tree[action.place];
      add(action.from), add(action.to), add(place.step), add(place.kind),
          add(place.references_passed > 0);
    } else {
      add(action.edge.kind), add(action.edge.blocks), add(function.nodes[action.edge.source].kind);
    }
    inspection_.outcome->met(shape);
  }
}

void Inspector::began(const Function& function, const State& state) {
  inspection_.where = {};
  for (const auto& invariant : invariants_) invariant->began(function, state);
}

void Inspector::joined(mir::BlockId block, std::span<const Arrival> arrivals, const State& state) {
  inspection_.where = {Where::Kind::Start, block};
  for (const auto& invariant : invariants_) invariant->joined(block, arrivals, state);
}

void Inspector::conformed(Arrival arrival, mir::BlockId to, Actions actions, const State& state,
                          const State& goal) {
  inspection_.where = {Where::Kind::Edge, arrival.from, to};
  give_feedback(analysis_.function().cfg.is_back_edge(arrival.from, to) ? 4 : 5, actions);
  for (const auto& invariant : invariants_) invariant->conformed(arrival, to, actions, state, goal);
}

void Inspector::summarised(mir::BlockId block, const State& before, Actions actions,
                           const State& state) {
  inspection_.where = {Where::Kind::Start, block};
  give_feedback(6, actions);
  for (const auto& invariant : invariants_) invariant->summarised(block, before, actions, state);
}

void Inspector::started(mir::BlockId block, const State& state) {
  inspection_.where = {Where::Kind::Start, block};
  for (const auto& invariant : invariants_) invariant->started(block, state);
  const Function& function = analysis_.function();
  for (const mir::CapabilityExpectation& expectation : function.body().expected_capabilities) {
    if (expectation.block != block) continue;
    const Capability held = strongest(function.tree, state, function.tree.of(expectation.place));
    compare(function.program(), expectation,
            name(held == Capability::Shallow ? Capability::Write : held));
  }
}

void Inspector::reached(mir::Location location, const State& state) {
  for (Invariant* invariant : statement_watchers_) invariant->reached(location, state);
}

void Inspector::stepped(Point point, const Effects& effects, Actions actions, const State& state) {
  inspection_.where.kind = Where::Kind::Step;
  inspection_.where.point = point;
  give_feedback(static_cast<uint32_t>(point.phase), actions);
  for (Invariant* invariant : phase_watchers_[static_cast<size_t>(point.phase)])
    invariant->stepped(point, effects, actions, state);
}

void Inspector::crossed(Arrival exit, mir::BlockId to, Actions actions, const State& state) {
  inspection_.where = {Where::Kind::Edge, exit.from, to};
  give_feedback(7, actions);
  for (const auto& invariant : invariants_) invariant->crossed(exit, to, actions, state);
}

void Inspector::ended() {
  for (const auto& invariant : invariants_) invariant->ended();
}

}  // namespace borrowfuzz::pcg

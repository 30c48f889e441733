// The actions turn each state into the next, in every phase and along every CFG edge.

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "harness/invariants/pcg/difference.h"
#include "harness/invariants/pcg/invariant.h"
#include "harness/invariants/pcg/replayer.h"

namespace borrowfuzz::pcg {
namespace {

class ActionReplay final : public Invariant {
 public:
  bool watches_phase(Phase /*phase*/) const override { return true; }

  void started(mir::BlockId /*block*/, const State& state) override { load(state); }

  void stepped(Point point, const Effects& /*effects*/, Actions actions,
               const State& state) override {
    if (actions.empty() && point.phase != Phase::PostMain) return;
    replay(actions, state);
    if (point.phase == Phase::PreOperands) check_expiry_order(actions);
  }

  void crossed(Arrival exit, mir::BlockId /*to*/, Actions actions, const State& state) override {
    load(*exit.state);
    replay(actions, state);
    check_expiry_order(actions);
  }

  void conformed(Arrival arrival, mir::BlockId /*to*/, Actions actions, const State& /*state*/,
                 const State& goal) override {
    count();
    replayed_.places = arrival.state->places;
    if (apply(actions)) compare_places(goal);
  }

  void summarised(mir::BlockId /*block*/, const State& before, Actions actions,
                  const State& state) override {
    load(before);
    replay(actions, state);
  }

 private:
  void load(const State& state) {
    replayed_.places = state.places;
    edges_.assign(state.graph.edges().begin(), state.graph.edges().end());
  }

  void replay(Actions actions, const State& expected) {
    count();
    if (!apply(actions) || !compare_places(expected) || !compare_edges(expected)) load(expected);
  }

  bool apply(Actions actions) {
    const Action* previous = nullptr;
    for (const Action& action : actions) {
      std::string_view refusal = "it repeats the action before";
      if (previous == nullptr || action.kind != previous->kind || action != *previous) {
        refusal = action.place == kNone ? replay_on_edges(edges_, action)
                                        : replay_on_places(tree(), replayed_.places, action);
      }
      if (!refusal.empty()) {
        fail({"U11", action.place,
              fmt::format("{} is refused: {}", print().action(action), refusal)});
        return false;
      }
      previous = &action;
    }
    return true;
  }

  bool compare_places(const State& expected) const {
    const auto difference = places_differ(function(), replayed_, expected);
    if (difference)
      fail({"result", difference->place,
            "the actions lead to another state: " + difference->detail});
    return !difference;
  }

  bool compare_edges(const State& expected) const {
    const auto edges = expected.graph.edges();
    const bool same =
        edges.size() == edges_.size() &&
        (edges.empty() || std::memcmp(edges.data(), edges_.data(), edges.size_bytes()) == 0);
    if (!same) fail({"result", kNone, "the actions lead to another borrow graph"});
    return same;
  }

  // A verifier needs the reference in hand to give back what it borrows.
  void check_expiry_order(Actions actions) const {
    for (auto weakening = actions.begin(); weakening != actions.end(); ++weakening) {
      if (weakening->kind != ActionKind::Uninitialise) continue;
      for (const Action& later : Actions(weakening, actions.end())) {
        if (later.kind != ActionKind::RemoveEdge ||
            later.edge.target == function().nodes.current(function().nodes.forever()) ||
            !function().nodes.is_current(later.edge.target))
          continue;
        if (function().root(function().nodes.local_of(
                function().nodes.projection_of(later.edge.target))) == weakening->place) {
          fail({"order", weakening->place,
                "the reference is given up before " + print().action(later)});
        }
      }
    }
  }

  State replayed_;  // only its places
  std::vector<Edge> edges_;
};

}  // namespace

std::unique_ptr<Invariant> action_replay() { return std::make_unique<ActionReplay>(); }

}  // namespace borrowfuzz::pcg

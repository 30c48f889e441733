// Follows single paths through the function, applying the actions on each to a graph of its own
// that no join touches. At every join on the way, that graph's edges are exactly those whose
// conditions the path satisfies. Future edges may have wider conditions, since equal ones merge.

#include <algorithm>

#include <fmt/format.h>

#include "harness/invariants/pcg/invariant.h"
#include "harness/invariants/pcg/path.h"
#include "harness/invariants/pcg/replayer.h"

namespace borrowfuzz::pcg {
namespace {

class PathConditions final : public Invariant {
 public:
  bool watches_phase(Phase /*phase*/) const override { return true; }

  void began(const Function& analysed, const State& state) override {
    walks_.resize(sample_count());
    for (size_t i = 0; i < walks_.size(); ++i) {
      walks_[i].choices = sampler(i);
      walks_[i].path.start(analysed.cfg);
      walks_[i].edges.assign(state.graph.edges().begin(), state.graph.edges().end());
    }
  }

  void joined(mir::BlockId block, std::span<const Arrival> /*arrivals*/,
              const State& state) override {
    for (const Walk& walk : walks_) {
      if (walk.path.last() == block) compare(walk, state.graph);
    }
  }

  void summarised(mir::BlockId block, const State& /*before*/, Actions actions,
                  const State& /*state*/) override {
    block_ = block;
    follow(actions);
  }

  void started(mir::BlockId block, const State& /*state*/) override {
    block_ = block;
    forward_.clear();
    for (const mir::BlockId to : function().cfg.successors(block)) {
      if (!function().cfg.is_back_edge(block, to)) forward_.push_back(to);
    }
    for (Walk& walk : walks_) {
      if (walk.path.last() == block)
        walk.next = forward_.empty() ? kNone : walk.choices.pick(forward_);
    }
  }

  void stepped(Point /*point*/, const Effects& /*effects*/, Actions actions,
               const State& /*state*/) override {
    follow(actions);
  }

  void crossed(Arrival exit, mir::BlockId to, Actions actions, const State& state) override {
    const auto& real = function().body().blocks[exit.from].terminator.targets;
    if (std::ranges::find(real, to) == real.end())
      fail({"step", kNone, "a state crosses an edge that no execution takes"});
    if (static_cast<size_t>(std::ranges::count(real, to)) == real.size() &&
        !std::ranges::equal(exit.state->graph.here(), state.graph.here())) {
      fail({"choice", kNone, "a block with one real successor became a key of the conditions"});
    }
    for (Walk& walk : walks_) {
      if (walk.path.last() != exit.from || walk.next != to) continue;
      follow(walk, actions);
      walk.path.step(to);
    }
  }

 private:
  struct Walk {
    Choices choices{0};
    Path path;
    mir::BlockId next = kNone;
    std::vector<Edge> edges;
  };

  void follow(Actions actions) {
    for (Walk& walk : walks_) {
      if (walk.path.last() == block_) follow(walk, actions);
    }
  }

  // Removing an edge that only other paths have is refused, and rightly does nothing.
  static void follow(Walk& walk, Actions actions) {
    for (const Action& action : actions) {
      if (action.place == kNone) replay_on_edges(walk.edges, action);
    }
  }

  void compare(const Walk& walk, const BorrowGraph& graph) const {
    count();
    const auto report = [&](std::string_view rule, std::string_view problem, size_t edge) {
      fail({rule, kNone,
            fmt::format("{} {}: [{}]", print().edge(graph.edges()[edge]), problem,
                        print().condition(graph.condition(edge)))});
    };
    if (!walk.path.satisfies(graph.here()))
      fail({"excluded", kNone,
            "a path to this point fails its condition: " + print().condition(graph.here())});
    for (const Edge& edge : walk.edges) {
      const uint32_t index = graph.find(edge);
      if (index == kNone) {
        fail({"lost", kNone, print().edge(edge) + " exists on a path, but not after the join"});
      } else if (!walk.path.satisfies(graph.condition(index))) {
        report("excluded", "exists on a path that fails its condition", index);
      }
    }
    for (size_t i = 0; i < graph.edges().size(); ++i) {
      const Edge& edge = graph.edges()[i];
      const auto born = std::ranges::equal_range(walk.edges, edge.birth, {}, &Edge::birth);
      if (edge.kind != EdgeKind::Future && std::ranges::find(born, edge) == born.end() &&
          walk.path.satisfies(graph.condition(i))) {
        report("included", "is absent from a path that satisfies its condition", i);
      }
    }
  }

  std::vector<Walk> walks_;
  std::vector<mir::BlockId> forward_;
  mir::BlockId block_ = 0;
};

}  // namespace

std::unique_ptr<Invariant> path_conditions() { return std::make_unique<PathConditions>(); }

}  // namespace borrowfuzz::pcg

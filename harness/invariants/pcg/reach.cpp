#include "harness/invariants/pcg/reach.h"

#include <algorithm>

namespace borrowfuzz::pcg {
namespace {

// A condition names every choice since the entry, so the paths that satisfy several are those that
// take only the branches that all allow.
bool has_path(const mir::Cfg& cfg, mir::BlockId block, Condition allowed) {
  std::vector<bool> reached(cfg.reverse_postorder().size());
  reached[0] = true;
  for (const mir::BlockId from : cfg.reverse_postorder().first(cfg.rank(block))) {
    const auto successors = cfg.successors(from);
    for (uint32_t i = 0; i < successors.size() && reached[cfg.rank(from)]; ++i) {
      if (cfg.is_back_edge(from, successors[i])) continue;
      if (successors.size() == 1 || allows(allowed, cfg.first_edge(from) + i))
        reached[cfg.rank(successors[i])] = true;
    }
  }
  return reached[cfg.rank(block)];
}

bool search(const mir::Cfg& cfg, mir::BlockId block, const BorrowGraph& graph, size_t edge,
            absl::FunctionRef<bool(NodeId)> is_holder, Condition so_far) {
  std::vector<uint64_t> allowed(so_far.size());
  std::ranges::transform(so_far, graph.condition(edge), allowed.begin(), std::bit_and{});
  if (!has_path(cfg, block, allowed)) return false;
  const NodeId target = graph.edges()[edge].target;
  for (size_t next = edge + 1; next < graph.edges().size(); ++next) {
    if (graph.edges()[next].source == target && search(cfg, block, graph, next, is_holder, allowed))
      return true;
  }
  return is_holder(target);
}

}  // namespace

bool leads_on_one_path(const mir::Cfg& cfg, mir::BlockId block, const BorrowGraph& graph,
                       size_t edge, absl::FunctionRef<bool(NodeId)> is_holder) {
  return search(cfg, block, graph, edge, is_holder, graph.here());
}

}  // namespace borrowfuzz::pcg

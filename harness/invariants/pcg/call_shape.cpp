// After a call, the PRE and POST nodes and the abstraction edges are exactly those of the callee's
// signature. This reads the signature by its own walk, and closes outlives as a matrix.

#include <algorithm>
#include <compare>

#include <fmt/format.h>

#include "harness/invariants/pcg/invariant.h"

namespace borrowfuzz::pcg {
namespace {

struct End {
  NodeKind kind;
  uint32_t operand, position;
  auto operator<=>(const End&) const = default;
};

// An edge from a PRE node; or, with equal ends, the edge that feeds it from the operand.
struct Link {
  End from, to;
  auto operator<=>(const Link&) const = default;
};

class CallShape final : public Invariant {
 public:
  bool watches_phase(Phase phase) const override { return phase == Phase::PostMain; }

  void started(mir::BlockId block, const State& /*state*/) override {
    call_ = &function().body().blocks[block].terminator;
    at_ = call_->kind == mir::TerminatorKind::Call ? function().cfg.terminator(block) : kNone;
  }

  void stepped(Point point, const Effects& /*effects*/, Actions /*actions*/,
               const State& state) override {
    if (point.location != at_) return;
    count();
    read_signature();
    expect_links();
    find_links(state);
    std::ranges::sort(expected_);
    std::ranges::sort(found_);
    if (expected_ == found_) return;
    const auto [wanted, seen] = std::ranges::mismatch(expected_, found_);
    const bool missing = seen == found_.end() || (wanted != expected_.end() && *wanted < *seen);
    const Link link = missing ? *wanted : *seen;
    fail(
        {missing ? "missing" : "needless", kNone,
         fmt::format("{} {}{}", missing ? "the signature gives" : "the signature does not give",
                     describe(link.from), link.from == link.to ? "" : " -> " + describe(link.to))});
  }

 private:
  // A region position of an operand or the result, with the lifetime or type parameter that it lies
  // in.
  struct Slot {
    End end;
    uint32_t variable;  // lifetimes by their Region, then type parameters
    uint32_t offset;    // within a type parameter's argument
    mir::Variance variance;
    Projection projection;
  };

  static std::string describe(End end) {
    if (end.kind == NodeKind::Result) return fmt::format("result|{}", end.position);
    return fmt::format("operand {}|{} {}", end.operand, end.position,
                       end.kind == NodeKind::Pre ? "PRE" : "POST");
  }

  uint32_t variable_of_type(uint32_t parameter) const {
    return 1 + callee_->generics.lifetime_count + parameter;
  }
  uint8_t& outlives(uint32_t longer, uint32_t shorter) {
    return outlives_[longer * variables_ + shorter];
  }

  void read_signature() {
    const mir::Program& program = function().program();
    callee_ = &program.callees[call_->callee];
    variables_ = variable_of_type(callee_->generics.type_count);
    outlives_.assign(size_t{variables_} * variables_, 0);
    for (const mir::Bound& bound : callee_->generics.bounds)
      outlives(bound.on_type ? variable_of_type(bound.longer) : bound.longer, bound.shorter) = 1;
    for (uint32_t any = 0; any < variables_; ++any) outlives(mir::kStaticRegion, any) = 1;

    slots_.clear();
    for (uint32_t operand = 0; operand < call_->operands.size(); ++operand) {
      read_type(callee_->parameters[operand], call_->operands[operand].place,
                program.type_of(call_->operands[operand]), {NodeKind::Pre, operand, 0});
    }
    read_type(callee_->result, call_->place, program.type_of(call_->place),
              {NodeKind::Result, 0, 0});

    if (callee_->kind == mir::CalleeKind::PointerCall) ask_about_pointer();

    for (uint32_t via = 0; via < variables_; ++via) {
      for (uint32_t longer = 0; longer < variables_; ++longer) {
        for (uint32_t shorter = 0; shorter < variables_ && outlives(longer, via) != 0; ++shorter)
          outlives(longer, shorter) |= outlives(via, shorter);
      }
    }
  }

  // K9: the pointer is operand 0, and what it takes flows to what it gives as the checker says.
  void ask_about_pointer() {
    const polonius::BorrowChecker& checker = function().checker();
    const auto origin = [&](const Slot& slot) { return function().origin(slot.projection); };
    const auto pointer =
        std::span(slots_).first(function().body().places[call_->operands[0].place].region_count);
    const auto flows = [&](polonius::OriginId in, polonius::OriginId out) {
      const mir::Region last = function().body().generics.lifetime_count;
      for (mir::Region longer = 0; longer <= last; ++longer) {
        if (!checker.outlives_before(in, checker.universal_origin(longer), at_)) continue;
        if (checker.known_outlives(longer, mir::kStaticRegion)) return true;
        for (mir::Region shorter = 0; shorter <= last; ++shorter) {
          if (checker.known_outlives(longer, shorter) &&
              checker.outlives_before(checker.universal_origin(shorter), out, at_))
            return true;
        }
      }
      return checker.outlives_before(in, out, at_);
    };
    for (const Slot& taken : pointer) {
      if (taken.variance != mir::Variance::Covariant &&
          flows(origin(taken), checker.universal_origin(mir::kStaticRegion))) {
        outlives(taken.variable, mir::kStaticRegion) = 1;
      }
      for (const Slot& given : pointer) {
        if (taken.variance != mir::Variance::Covariant &&
            given.variance != mir::Variance::Contravariant && flows(origin(taken), origin(given))) {
          outlives(taken.variable, given.variable) = 1;
        }
      }
    }
  }

  void read_type(const mir::TypeUse& declared, mir::PlaceId place, mir::TypeId actual, End end) {
    const size_t first = slots_.size();
    const mir::Region* written = declared.regions.data();
    mentioned_.clear();
    walk(declared.id, written, actual);
    for (; first + end.position < slots_.size(); ++end.position) {
      Slot& slot = slots_[first + end.position];
      slot.end = end;
      slot.variance = function().program().types.positions(actual)[end.position].variance;
      slot.projection = function().nodes.of(function().body().places.regions(place)[end.position]);
    }
  }

  // Adds a slot for each position of `actual`, and the bounds that `declared` implies.
  void walk(mir::TypeId declared, const mir::Region*& written, mir::TypeId actual) {
    const mir::TypeTable& types = function().program().types;
    if (types[declared].kind == mir::TypeKind::Param) {
      mentioned_.push_back(variable_of_type(types[declared].index));
      for (uint32_t offset = 0; offset < types[actual].region_count; ++offset)
        slots_.push_back({.variable = mentioned_.back(), .offset = offset});
      return;
    }
    const mir::Region* own = written;
    for (; written < own + types.own_region_count(declared); ++written) {
      mentioned_.push_back(*written);
      slots_.push_back({.variable = *written});
    }
    const auto argument_for = [&](mir::Region parameter) {
      return parameter == mir::kStaticRegion ? parameter : own[parameter - 1];
    };
    if (types[declared].kind == mir::TypeKind::FnPtr) {
      // Like a declared type's, the bounds that a pointer type implies are taken as given.
      types.for_each_implied_bound(declared, {own, written}, [&](mir::Bound bound) {
        outlives(bound.longer, bound.shorter) = 1;
      });
    }
    std::span<const mir::Bound> bounds;
    constexpr mir::Bound kTargetOutlivesReference{.on_type = true, .longer = 0, .shorter = 1};
    if (types[declared].is_reference()) bounds = {&kTargetOutlivesReference, 1};
    if (const mir::Adt* adt = types.adt(declared)) bounds = adt->bounds;

    for (const mir::Bound& bound : bounds) {
      if (!bound.on_type) outlives(argument_for(bound.longer), argument_for(bound.shorter)) = 1;
    }
    for (uint32_t i = 0; i < types[declared].argument_count; ++i) {
      const size_t first = mentioned_.size();
      walk(types.arguments(declared)[i], written, types.arguments(actual)[i]);
      for (const mir::Bound& bound : bounds) {
        if (!bound.on_type || bound.longer != i) continue;
        for (const uint32_t inside : std::span(mentioned_).subspan(first))
          outlives(inside, argument_for(bound.shorter)) = 1;
      }
    }
  }

  void expect_links() {
    const auto holds_borrows = [](const Slot& slot) {
      return slot.variance == mir::Variance::Covariant || slot.variance == mir::Variance::Invariant;
    };
    expected_.clear();
    for (const Slot& from : slots_) {
      if (from.end.kind != NodeKind::Pre || !holds_borrows(from)) continue;
      expected_.push_back({from.end, from.end});
      for (const Slot& to : slots_) {
        const bool is_output = to.end.kind == NodeKind::Result
                                   ? holds_borrows(to)
                                   : to.variance == mir::Variance::Invariant;
        const bool flows = (from.variable == to.variable && from.offset == to.offset) ||
                           outlives(from.variable, to.variable) != 0;
        if (!is_output || !flows) continue;
        expected_.push_back({from.end,
                             {to.end.kind == NodeKind::Pre ? NodeKind::Post : to.end.kind,
                              to.end.operand, to.end.position}});
      }
    }
  }

  void find_links(const State& state) {
    found_.clear();
    const NodeTable& nodes = function().nodes;
    for (const Edge& edge : state.graph.edges()) {
      const Node source = nodes[edge.source];
      const Node target = nodes[edge.target];
      if (target.kind < NodeKind::Pre || target.point.location != at_) continue;
      const End to{target.kind, target.subject, target.position};
      const bool from_its_operand =
          target.kind == NodeKind::Pre && source.kind != NodeKind::Pre &&
          source.subject == nodes.of(function().body().places.regions(
                                call_->operands[to.operand].place)[to.position]);
      found_.push_back(
          {from_its_operand ? to : End{source.kind, source.subject, source.position}, to});
    }
  }

  const mir::Terminator* call_ = nullptr;
  const mir::Signature* callee_ = nullptr;
  mir::Location at_ = kNone;
  uint32_t variables_ = 0;
  std::vector<uint8_t> outlives_;
  std::vector<uint32_t> mentioned_;
  std::vector<Slot> slots_;
  std::vector<Link> expected_, found_;
};

}  // namespace

std::unique_ptr<Invariant> call_shape() { return std::make_unique<CallShape>(); }

}  // namespace borrowfuzz::pcg

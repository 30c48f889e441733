#pragma once

// The origins of a body, and the subsets that its types demand.
//
// Origins are 'static, the lifetime parameters, the body itself, each region of each local, and a
// few scratch ones. rustc gives every region in the MIR its own origin, but those outside locals
// are never live, so a statement's die with it: here all statements share the scratch origins, and
// a borrow uses its destination's.

#include <span>
#include <vector>

#include "core/mir/body.h"
#include "core/polonius/facts.h"
#include "core/polonius/joined_subsets.h"

namespace borrowfuzz::polonius {

// By LocalRegion: the lifetime that it equals at every point, or kInferredRegion.
using NamedRegions = std::vector<mir::Region>;

class Subsets {
 public:
  // Adds the facts about origins that have no point. Then report the statements, in the order of
  // their points.
  void start(const mir::Program& program, const NamedRegions& named, Facts& facts);

  void assign(Point at, mir::PlaceId destination, const mir::Rvalue& rvalue);
  void call(Point at, const mir::Terminator& call);

  // A cast can need an origin to outlive any lifetime at all. rustc then makes it, and each origin
  // that outlives it anywhere, outlive 'static at every point. If this finds such origins, start
  // again and report the statements once more.
  bool find_forced_static();
  void forget_forced_static() { forced_static_.clear(); }

  OriginId origin_of(mir::LocalRegion region) const {
    return region == mir::kStaticLocalRegion ? mir::kStaticRegion : universal_count_ + region;
  }
  // The universal origin that a signature or `let` equates this one with; otherwise itself.
  OriginId substitute(OriginId origin) const { return substitutes_[origin]; }
  // Where the loan of a borrow into `destination` starts.
  OriginId borrow_origin(mir::PlaceId destination) const {
    return origin_in_rows(program_->body.places.regions(destination)[0]);
  }

  // Its first origins are the facts', and then each statement has scratch ones of its own.
  JoinedSubsets& joined() { return joined_; }

 private:
  // The signature of a callee or of a constructor.
  struct Scheme {
    const mir::Generics& generics;
    std::span<const mir::TypeUse* const> inputs;
    std::span<const mir::Bound> bounds;
    mir::CalleeKind kind = mir::CalleeKind::Declared;
    const mir::TypeUse* output;  // null for a constructor: the declared type with all its generics
  };

  OriginId origin_in_rows(mir::LocalRegion region) const { return substitute(origin_of(region)); }
  OriginId scratch(mir::Region region) const {
    return region == mir::kStaticRegion ? region : first_scratch_ + region - 1;
  }
  OriginId in_joined(OriginId origin) const {
    return origin < first_scratch_ ? origin : origin + scratch_offset_;
  }
  bool is_forced_static(OriginId origin) const {
    return !forced_static_.empty() && forced_static_[in_joined(origin)] != 0;
  }
  void declare_local(mir::LocalId local, const NamedRegions& named);
  void take_scratch(uint32_t count);
  void add(OriginId longer, OriginId shorter);
  template <typename From, typename To>
  void relate(mir::TypeId type, From from, To to);
  void copy(const mir::Operand& operand, std::span<const mir::LocalRegion> destination);
  void borrow(mir::PlaceId destination, const mir::Rvalue& rvalue);
  void aggregate(mir::PlaceId destination, const mir::Rvalue& rvalue);
  void instantiate(const Scheme& scheme, const mir::Operands& operands, mir::PlaceId destination);

  const mir::Program* program_ = nullptr;
  Facts* facts_ = nullptr;
  Point point_ = 0;
  uint32_t universal_count_ = 0;
  OriginId first_scratch_ = 0;
  std::vector<OriginId> substitutes_;
  mir::GenericRegions generic_;
  std::vector<mir::Region> instance_;

  JoinedSubsets joined_;
  OriginId any_lifetime_ = 0;  // only in `joined_`
  bool needs_any_lifetime_ = false;
  JoinedSubsets::Marks forced_static_;
  uint32_t scratch_offset_ = 0;  // from the facts' scratch origins to this statement's there
};

}  // namespace borrowfuzz::polonius

#include "core/mir/opaque_result.h"

#include <algorithm>

namespace borrowfuzz::mir {

Outlives known_bounds(const Program& program) {
  const Body& body = program.body;
  Outlives known(body.generics.lifetime_count + 1);
  const auto add = [&](Bound bound) {
    if (!bound.on_type) known.add(bound.longer, bound.shorter);
  };
  for (Region region = 1; region <= body.generics.lifetime_count; ++region)
    known.add(kStaticRegion, region);
  std::ranges::for_each(body.generics.bounds, add);
  for (LocalId argument = 1; argument <= body.argument_count; ++argument) {
    const TypeUse& type = body.locals[argument].type;
    program.types.for_each_implied_bound(type.id, type.regions, add);
  }
  return known;
}

bool captures_are_distinct(const Program& program) {
  const Outlives outlives = known_bounds(program);
  for (const Region captured : program.body.opaque->captures) {
    for (Region other = kStaticRegion; other <= program.body.generics.lifetime_count; ++other) {
      if (other != captured && outlives(captured, other) && outlives(other, captured)) return false;
    }
  }
  return true;
}

}  // namespace borrowfuzz::mir

#pragma once

// The regions of the type that an `impl` result hides, as rustc infers them. Each becomes a
// captured lifetime or 'static: the shortest that lies between the lifetimes that it must outlive
// and those that must outlive it, anywhere in the function. So a function can be rejected although
// another choice would have passed the Polonius rules.
//
//     fn f<'a, 'b>(x: &'a N, y: &'b N) -> impl Sized + use<'a, 'b>
//
// Returning `x` gives 'a. A reference that nothing bounds gives 'static, as 'a and 'b do not
// compare.

#include <optional>

#include "core/mir/body.h"
#include "core/mir/cfg.h"
#include "core/polonius/subsets.h"

namespace borrowfuzz::polonius {

// `subsets` are those of the body with the regions of local 0 left to be inferred. Nothing if some
// region has no choice, or the body equates a captured lifetime with another or with 'static.
std::optional<mir::Regions> infer_hidden_regions(const mir::Program& program, Subsets& subsets);

// Gives local 0 those regions. Where the type is invariant, rustc makes no new region for it but
// uses that of the value assigned, which is then that lifetime at every point too.
void name_hidden_regions(const mir::Program& program, const mir::Cfg& cfg,
                         const mir::Regions& hidden, NamedRegions& named);

}  // namespace borrowfuzz::polonius

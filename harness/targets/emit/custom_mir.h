#pragma once

#include <optional>
#include <string_view>

#include "harness/targets/emit/syntax.h"
#include "harness/targets/emit/translation.h"

namespace borrowfuzz::emit {

// Rewrites what custom MIR cannot say, or what rustc would take amiss:
//
//     _1 = &mut (*_1);     _9 = &mut (*_1); _1 = move _9;      rustc never builds the first
//     _2 = N(const 1);     the same twice, if _2 is borrowed   or it is promoted to a constant
//     assert, falseEdge    switchInt
//     switchInt on a non-variant   the same on a copy of the discriminant
//     an edge to bb0       a new entry block
std::optional<Obstacle> lower_to_custom_mir(mir::Program& program);

// The reachable blocks come in the order of their ids, which is how rustc numbers them.
void print_custom_mir(const mir::Program& lowered, std::string_view name, Macros macros,
                      Syntax::Output output);

}  // namespace borrowfuzz::emit

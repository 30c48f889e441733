#pragma once

// Short ways to write and to visit pieces of MIR.

#include <utility>

#include "core/mir/body.h"

namespace borrowfuzz::generators {

using mir::BlockId;
using mir::kNone;
using mir::LocalId;
using mir::PlaceId;
using mir::TypeId;

inline mir::Operand copy_of(PlaceId place) { return {mir::OperandKind::Copy, place}; }
inline mir::Operand move_of(PlaceId place) { return {mir::OperandKind::Move, place}; }
inline mir::Operand constant(TypeId type, int64_t value = 0) {
  return {.type = type, .value = value};
}
// Copies the place if its type allows, and else moves it.
inline mir::Operand value_of(const mir::Program& program, PlaceId place) {
  return program.types[program.type_of(place)].is_copy ? copy_of(place) : move_of(place);
}

inline mir::Rvalue use_of(mir::Operand operand) { return {.operands = {operand}}; }
inline mir::Statement assignment(PlaceId place, mir::Rvalue rvalue) {
  return {mir::StatementKind::Assign, place, std::move(rvalue)};
}
inline mir::Terminator jump_to(BlockId target) {
  return {.kind = mir::TerminatorKind::Goto, .targets = {target}};
}

inline void forget_expectations(mir::Body& body) {
  body.expected_verdict = mir::ExpectedVerdict::Unstated;
  body.expected_capabilities.clear();
}

// Empties a program, keeping the memory of its tables.
inline void clear(mir::Program& program) {
  program.types.clear();
  program.callees.clear();
  mir::Body& body = program.body;
  body.generics = {};
  body.opaque.reset();
  body.argument_count = body.line = 0;
  body.locals.clear();
  body.blocks.clear();
  body.places.clear();
  forget_expectations(body);
}

inline bool is_scalar(TypeId type) { return type <= mir::kUnit; }

inline bool is_enum(const mir::TypeTable& types, TypeId type) {
  const mir::Adt* declared = types.adt(type);
  return declared != nullptr && declared->is_enum;
}

inline bool has_step(const mir::PlaceTable& places, PlaceId place, mir::Step step) {
  while (place != kNone && places[place].step != step) place = places[place].parent;
  return place != kNone;
}

// Visits the places of a statement or a terminator, the destination first. They may be changed.
template <typename Instruction, typename Visit>
void for_each_place(Instruction& instruction, Visit&& visit) {
  const auto visit_own = [&](auto& part) {
    if (part.place != kNone) visit(part.place);
  };
  visit_own(instruction);
  if constexpr (requires { instruction.rvalue; }) {
    visit_own(instruction.rvalue);
    for (auto& operand : instruction.rvalue.operands) visit_own(operand);
  } else {
    for (auto& operand : instruction.operands) visit_own(operand);
  }
}

// Visits the statements and the terminator of each block.
template <typename Body, typename Visit>
void for_each_instruction(Body& body, Visit&& visit) {
  for (auto& block : body.blocks) {
    for (auto& statement : block.statements) visit(statement);
    visit(block.terminator);
  }
}

template <typename Terminator, typename Visit>
void for_each_target(Terminator& terminator, Visit&& visit) {
  for (auto& target : terminator.targets) visit(target);
  if (terminator.side_target != kNone) visit(terminator.side_target);
}

// Leaves a terminator no place to mention, and as much of its control flow as that allows.
inline void disarm(const mir::Program& program, mir::Terminator& terminator) {
  if (terminator.kind == mir::TerminatorKind::Switch) {
    terminator.operands[0] = constant(program.type_of(terminator.operands[0]));
  } else {
    terminator = terminator.targets.empty() ? mir::Terminator{} : jump_to(terminator.targets[0]);
  }
}

inline bool is_storage(const mir::Statement& statement) {
  return statement.kind == mir::StatementKind::StorageLive ||
         statement.kind == mir::StatementKind::StorageDead;
}

// An `impl` result needs an assignment, from which to infer the type that it hides.
inline void forget_unassigned_opaque(mir::Body& body) {
  if (!body.opaque) return;
  const mir::PlaceId result = body.locals[mir::kReturnLocal].place;
  bool is_assigned = false;
  for (const mir::Block& block : body.blocks) {
    is_assigned |= block.terminator.place == result;
    for (const mir::Statement& statement : block.statements)
      is_assigned |= statement.place == result && !is_storage(statement);
  }
  if (!is_assigned) body.opaque.reset();
}

// Whether it reads the local that it defines. rustc never builds that, and misjudges it.
template <typename Instruction>
bool reads_what_it_defines(const mir::PlaceTable& places, const Instruction& instruction) {
  if (instruction.place == kNone || places[instruction.place].depth > 0) return false;
  int mentions = 0;
  for_each_place(instruction,
                 [&](PlaceId place) { mentions += places.is_prefix(instruction.place, place); });
  return mentions > 1;
}

}  // namespace borrowfuzz::generators

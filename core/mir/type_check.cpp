#include "core/mir/type_check.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/mir/limits.h"
#include "core/mir/opaque_result.h"
#include "core/mir/text.h"

namespace borrowfuzz::mir {
namespace {

bool is_scalar(TypeId type) { return type < kUnit; }

bool in_range(int64_t value, TypeId type) {
  if (type == kBool) return value == 0 || value == 1;
  return type != kI32 || value == static_cast<int32_t>(value);
}

// Each check is true if it passed, and otherwise leaves the reason in `error_`.
class TypeChecker {
 public:
  explicit TypeChecker(const Program& program)
      : program_(program), types_(program.types), body_(program.body), uses_(body_.locals.size()) {}

  std::optional<TypeError> run() {
    error_.line = body_.line;
    if (check_locals() && check_blocks() && check_two_phase_borrows() && check_opaque_result())
      return std::nullopt;
    return std::move(error_);
  }

 private:
  // Of a local, outside storage statements.
  struct Uses {
    uint32_t mentions = 0, stores = 0;
  };

  bool fail(std::string cause) {
    error_.cause = std::move(cause);
    return false;
  }
  bool require(bool condition, const char* cause) { return condition || fail(cause); }
  std::string name(TypeId type) const { return print_type(types_, {type}); }
  bool same_type(TypeId expected, TypeId found) {
    return expected == found ||
           fail(fmt::format("expected the type `{}`, found `{}`", name(expected), name(found)));
  }

  bool check_locals() {
    if (auto cause = check_generics(body_.generics)) return fail(*cause);
    if (body_.argument_count >= body_.locals.size())
      return fail("a result or an argument is missing");
    for (LocalId id = 0; id < body_.locals.size(); ++id) {
      const Local& local = body_.locals[id];
      if (auto cause =
              check_type_use(types_, local.type, body_.generics, id > body_.argument_count)) {
        return fail(fmt::format("in `_{}`: {}", local.number, *cause));
      }
      if (id == 0 ? local.number != 0 : local.number <= body_.locals[id - 1].number) {
        return fail("the numbers of the locals must start at 0 and rise");
      }
      if (local.place >= body_.places.size() || body_.places[local.place].step != Step::Local ||
          body_.places[local.place].local != id || program_.type_of(local.place) != local.type.id) {
        return fail(fmt::format("`_{}` and its place disagree", local.number));
      }
    }
    return true;
  }

  bool check_blocks() {
    if (body_.blocks.empty() || body_.blocks[0].number != 0) return fail("bb0 is missing");
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      const Block& block = body_.blocks[id];
      for (const Statement& statement : block.statements) {
        error_.line = statement.line;
        if (!check(statement)) return false;
      }
      error_.line = block.terminator.line;
      if (id > 0 && block.number <= body_.blocks[id - 1].number) {
        return fail(fmt::format("bb{} is declared twice, or out of order", block.number));
      }
      if (!check_edges(block.terminator) || !check(block.terminator)) return false;
    }
    for (const CapabilityExpectation& expectation : body_.expected_capabilities) {
      if (expectation.block >= body_.blocks.size() || !is_valid(expectation.place)) {
        return fail("an expectation names a block or a place that is gone");
      }
    }
    return true;
  }

  bool is_valid(PlaceId id) const {
    if (id >= body_.places.size() || body_.places[id].depth > kMaxNesting) return false;
    for (; body_.places[id].step != Step::Local; id = body_.places[id].parent) {
      const Place& place = body_.places[id];
      if (place.step == Step::Index && place.index >= body_.locals.size()) return false;
      if (place.type >= types_.size() || types_[place.type].size > kMaxTypeSize) return false;
    }
    const LocalId local = body_.places[id].local;
    return local < body_.locals.size() && body_.locals[local].place == id;
  }

  bool check_place(PlaceId id) {
    if (!is_valid(id)) return fail("a place is not in the body, or is past the limits");
    if (body_.places[id].step == Step::Downcast) {
      return fail(fmt::format("`{}` is no value: name a field", print_place(program_, id)));
    }
    ++uses_[body_.places[id].local].mentions;
    for (; id != kNone; id = body_.places[id].parent) {
      const Place& place = body_.places[id];
      if (place.step == Step::Index && body_.locals[place.index].type.id != kUsize) {
        return fail(
            fmt::format("the index `_{}` is not a usize", body_.locals[place.index].number));
      }
    }
    return true;
  }

  bool check_destination(PlaceId id) {
    if (!check_place(id)) return false;
    uses_[body_.places[id].local].stores += body_.places[id].step == Step::Local;
    return true;
  }

  bool check(const Operand& operand) {
    if (operand.kind == OperandKind::Constant) {
      if (operand.type > kUnit) return fail("a constant must be a scalar or ()");
      return in_range(operand.value, operand.type) ||
             fail(fmt::format("{} is out of range for {}", operand.value, name(operand.type)));
    }
    if (!check_place(operand.place)) return false;
    return operand.kind == OperandKind::Move || types_[program_.type_of(operand)].is_copy ||
           fail(fmt::format("`{}` cannot be copied: `{}` is not Copy",
                            print_place(program_, operand.place), name(program_.type_of(operand))));
  }

  bool check(const Operands& operands, size_t count) {
    if (operands.size() != count) {
      return fail(fmt::format("expected {} operands, found {}", count, operands.size()));
    }
    return std::ranges::all_of(operands, [&](const Operand& one) { return check(one); });
  }

  bool check(const Statement& statement) {
    if (statement.kind == StatementKind::Nop) return true;
    if (statement.kind == StatementKind::Assign) {
      return check_destination(statement.place) && check_assignment(statement);
    }
    return require(is_valid(statement.place) && body_.places[statement.place].step == Step::Local,
                   "a storage statement takes a whole local");
  }

  bool check_assignment(const Statement& statement) {
    const Rvalue& rvalue = statement.rvalue;
    const TypeId destination = program_.type_of(statement.place);
    if (rvalue.kind == RvalueKind::TwoPhaseBorrow) two_phase_.push_back(&statement);
    if (rvalue.is_borrow() || rvalue.kind == RvalueKind::Discriminant) {
      if (!check(rvalue.operands, 0) || !check_place(rvalue.place)) return false;
      const TypeId source = program_.type_of(rvalue.place);
      if (rvalue.is_borrow()) return check_borrow(rvalue.kind, source, destination);
      if (types_.adt(source) != nullptr && types_.adt(source)->is_enum)
        return same_type(destination, kIsize);
      return fail(fmt::format("`{}` has no discriminant", name(source)));
    }
    if (rvalue.kind == RvalueKind::Binary) return check_binary(rvalue, destination);
    if (rvalue.kind == RvalueKind::Aggregate) return check_aggregate(rvalue, destination);
    return check(rvalue.operands, 1) &&
           same_type(destination, program_.type_of(rvalue.operands[0]));
  }

  bool check_borrow(RvalueKind kind, TypeId source, TypeId destination) {
    const bool shared = kind == RvalueKind::SharedBorrow;
    return (types_[destination].kind == (shared ? TypeKind::SharedRef : TypeKind::MutRef) &&
            types_.arguments(destination)[0] == source) ||
           fail(fmt::format("expected the type `{}`, found `&{}{}`", name(destination),
                            shared ? "" : "mut ", name(source)));
  }

  bool check_binary(const Rvalue& rvalue, TypeId destination) {
    if (!check(rvalue.operands, 2)) return false;
    const TypeId type = program_.type_of(rvalue.operands[0]);
    if (!is_scalar(type) || (type == kBool && rvalue.op <= BinaryOp::Mul)) {
      return fail(fmt::format("this operator does not apply to `{}`", name(type)));
    }
    return same_type(type, program_.type_of(rvalue.operands[1])) &&
           same_type(destination, rvalue.op >= BinaryOp::Eq ? kBool : type);
  }

  bool check_aggregate(const Rvalue& rvalue, TypeId destination) {
    const TypeKind kind = types_[destination].kind;
    const Adt* adt = types_.adt(destination);
    if (adt == nullptr && kind != TypeKind::Tuple && kind != TypeKind::Array) {
      return fail(fmt::format("`{}` is not built from fields", name(destination)));
    }
    if (rvalue.variant >= (adt != nullptr ? adt->variants.size() : 1))
      return fail("no such variant");
    const bool is_array = kind == TypeKind::Array;
    if (!check(rvalue.operands, is_array ? types_[destination].index
                                         : types_.field_count(destination, rvalue.variant))) {
      return false;
    }
    const std::span<const TypeId> arguments = types_.arguments(destination);
    type_arguments_.assign(arguments.begin(), arguments.end());
    for (size_t i = 0; i < rvalue.operands.size(); ++i) {
      const TypeId found = program_.type_of(rvalue.operands[i]);
      if (adt != nullptr ? !fits(adt->variants[rvalue.variant].fields[i], found)
                         : !same_type(arguments[is_array ? 0 : i], found)) {
        return false;
      }
    }
    return true;
  }

  // Under type_arguments_, which it fills in.
  bool fits(const TypeUse& generic, TypeId found) {
    if (!types_[generic.id].is_generic) return same_type(generic.id, found);
    GenericRegions ignored;
    return types_.match(generic, found, type_arguments_, ignored) ||
           fail(fmt::format("the type `{}` does not fit `{}` here", name(found), name(generic.id)));
  }

  bool check_edges(const Terminator& terminator) {
    const TerminatorKind kind = terminator.kind;
    const size_t targets = kind == TerminatorKind::Switch   ? terminator.values.size() + 1
                           : kind >= TerminatorKind::Return ? 0
                                                            : 1;
    const bool has_side = terminator.side_target != kNone;
    const bool may_unwind = kind >= TerminatorKind::Call && kind <= TerminatorKind::Assert;
    const auto exists = [&](BlockId block) { return block < body_.blocks.size(); };
    return require(terminator.targets.size() == targets &&
                       (may_unwind || has_side == (kind == TerminatorKind::FalseEdge)),
                   "a terminator has the wrong number of targets") &&
           require(std::ranges::all_of(terminator.targets, exists) &&
                       (!has_side || exists(terminator.side_target)),
                   "a terminator leads to a block that is gone");
  }

  bool check(const Terminator& terminator) {
    const Operands& operands = terminator.operands;
    switch (terminator.kind) {
      case TerminatorKind::Switch:
        return check(operands, 1) && check_switch(terminator);
      case TerminatorKind::Call:
        return check_destination(terminator.place) && check_call(terminator);
      case TerminatorKind::Drop:
        return check(operands, 0) && check_place(terminator.place);
      case TerminatorKind::Assert:
        return check(operands, std::max<size_t>(operands.size(), 1)) &&
               same_type(kBool, program_.type_of(operands[0]));
      default:
        return check(operands, 0);
    }
  }

  bool check_switch(const Terminator& terminator) {
    const TypeId type = program_.type_of(terminator.operands[0]);
    if (!is_scalar(type)) return fail(fmt::format("cannot switch on `{}`", name(type)));
    absl::InlinedVector<int64_t, 8> values(terminator.values.begin(), terminator.values.end());
    std::ranges::sort(values);
    return require(std::ranges::adjacent_find(values) == values.end(),
                   "a switch has a value twice") &&
           require(
               values.empty() || (in_range(values.front(), type) && in_range(values.back(), type)),
               "a switch has a value that is out of range");
  }

  bool check_call(const Terminator& call) {
    if (call.callee >= program_.callees.size()) return fail("a callee is not declared");
    const Signature& callee = program_.callees[call.callee];
    if (!check(call.operands, callee.parameters.size())) return false;
    type_arguments_.assign(callee.generics.type_count, kNone);
    for (size_t i = 0; i < call.operands.size(); ++i) {
      if (!fits(callee.parameters[i], program_.type_of(call.operands[i]))) return false;
    }
    if (!types_[callee.result.id].is_generic) {
      return same_type(program_.type_of(call.place), callee.result.id);
    }
    return fits(callee.result, program_.type_of(call.place));
  }

  bool check_opaque_result() {
    if (!body_.opaque) return true;
    error_.line = body_.line;
    const OpaqueResult& opaque = *body_.opaque;
    const auto is_allowed = [&](Region region) {
      return region == kStaticRegion || std::ranges::count(opaque.captures, region) > 0;
    };
    const auto is_parameter = [&](Region region) {
      return region != kStaticRegion && region <= body_.generics.lifetime_count &&
             std::ranges::count(opaque.captures, region) == 1;
    };
    const Regions& hidden = body_.locals[kReturnLocal].type.regions;
    return require(std::ranges::all_of(opaque.captures, is_parameter),
                   "`use<..>` lists lifetime parameters, once each") &&
           require(
               std::ranges::all_of(opaque.bounds, is_allowed) &&
                   std::ranges::all_of(hidden, is_allowed),
               "an `impl` result must capture the lifetimes of its bounds and its hidden type") &&
           require(captures_are_distinct(program_),
                   "a captured lifetime must not equal another, or 'static") &&

           require(!types_[body_.locals[kReturnLocal].type.id].is_generic || opaque.bounds.empty(),
                   "a hidden type with a type parameter cannot have a bound") &&
           require(uses_[kReturnLocal].stores > 0 &&
                       uses_[kReturnLocal].stores == uses_[kReturnLocal].mentions,
                   "an `impl` result must be assigned as a whole, and not used otherwise");
  }

  bool check_two_phase_borrows() {
    for (const Statement* statement : two_phase_) {
      const Place& place = body_.places[statement->place];
      error_.line = statement->line;
      if (place.step != Step::Local || place.local <= body_.argument_count ||
          uses_[place.local].stores != 1 || uses_[place.local].mentions > 2 ||
          body_.places[statement->rvalue.place].local == place.local) {
        return fail(
            "a two-phase borrow goes into a `let` that is assigned once and used at most once");
      }
    }
    return true;
  }

  const Program& program_;
  const TypeTable& types_;
  const Body& body_;
  TypeError error_;
  absl::InlinedVector<Uses, 64> uses_;
  absl::InlinedVector<const Statement*, 4> two_phase_;
  absl::InlinedVector<TypeId, 8> type_arguments_;
};

}  // namespace

std::optional<TypeError> type_check(const Program& program) {
  if (auto error = check_declarations(program)) return error;
  return TypeChecker(program).run();
}

}  // namespace borrowfuzz::mir

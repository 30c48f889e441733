#include "core/polonius/names.h"

#include <fmt/core.h>

#include "core/mir/text.h"
#include "core/mir/type_printer.h"

namespace borrowfuzz::polonius {

std::string Names::location(mir::Location location) const {
  const mir::BlockId block = checker_.cfg().block_of(location);
  return fmt::format("bb{}[{}]", program_.body.blocks[block].number,
                     location - checker_.cfg().start(block));
}

std::string Names::point(Point point) const {
  return fmt::format("{}({})", point % 2 == 0 ? "Start" : "Mid",
                     location(checker_.location_of(point)));
}

std::string Names::statement(mir::Location location) const {
  const mir::BlockId id = checker_.cfg().block_of(location);
  const mir::Block& block = program_.body.blocks[id];
  const uint32_t index = location - checker_.cfg().start(id);
  return index < block.statements.size() ? mir::print_statement(program_, block.statements[index])
                                         : mir::print_terminator(program_, block.terminator);
}

std::string Names::origin(OriginId origin) const {
  const Facts& facts = checker_.facts();
  if (origin + 1 == facts.universal_count) return "'body";
  if (origin < facts.universal_count) {
    std::string name;
    mir::TypePrinter(program_.types, name).region(origin);
    return name;
  }
  const uint32_t row = origin - facts.universal_count;
  if (row >= facts.use_origins.size()) return fmt::format("'?{}", row - facts.use_origins.size());
  const mir::Local& local = program_.body.locals[facts.use_origins[row].first];
  const auto regions = program_.body.places.regions(local.place);
  if (regions.size() == 1) return fmt::format("'_{}", local.number);
  return fmt::format("'_{}.{}", local.number, row - regions[0]);
}

std::string Names::loan(LoanId loan) const {
  const Loan& borrow = checker_.loans()[loan];
  const char* kind = borrow.kind == mir::RvalueKind::SharedBorrow    ? "&"
                     : borrow.kind == mir::RvalueKind::MutableBorrow ? "&mut "
                                                                     : "&two_phase ";
  return fmt::format("`{}{}` at {}", kind, mir::print_place(program_, borrow.place),
                     location(borrow.issued_at));
}

std::string Names::error() const {
  const Error& error = checker_.error();
  if (!error) return "";
  const mir::Location at = checker_.location_of(error.point);
  const std::string place =
      error.place == mir::kNone ? "" : mir::print_place(program_, error.place);
  const std::string culprit = fmt::format("{}: `{}`", location(at), statement(at));
  switch (error.kind) {
    case ErrorKind::Uninitialised:
      return fmt::format("{} needs {}, which may be moved or uninitialised", culprit, place);
    case ErrorKind::CannotMove:
      return fmt::format("{} moves {} out of a reference, an array or a type with a destructor",
                         culprit, place);
    case ErrorKind::WriteBehindShared:
      return fmt::format("{} needs to write {}, which is behind a shared reference", culprit,
                         place);
    case ErrorKind::LoanConflict:
      return fmt::format("{} conflicts with the live loan {}", culprit, loan(error.loan));
    case ErrorKind::LocalEscapes:
      return fmt::format("{} ends the function, but the loan {} may outlast it", culprit,
                         loan(error.loan));
    case ErrorKind::UnprovenOutlives:
      return fmt::format("{} needs {}: {}, which the signature does not give", culprit,
                         origin(error.longer), origin(error.shorter));
    case ErrorKind::UncapturedLifetime:
      return "the lifetimes that the `impl` result captures do not fit its hidden type";
    case ErrorKind::None:
      break;
  }
  return "";
}

}  // namespace borrowfuzz::polonius

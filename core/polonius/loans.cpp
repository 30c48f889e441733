#include "core/polonius/loans.h"

#include "core/polonius/faults.h"

namespace borrowfuzz::polonius {

void Loans::start(const mir::Program& program, const mir::Cfg& cfg, Facts& facts) {
  program_ = &program;
  facts_ = &facts;
  loans_.clear();
  groups_.clear();
  local_data_.clear();
  harmless_.clear();
  activation_conflicts_.clear();
  phase_changes_.clear();
  two_phase_reads_.clear();
  locals_.assign(program.body.locals.size(), {});
  by_location_.assign(cfg.location_count(), kAbsent);
  for (mir::BlockId block = 0; block < program.body.blocks.size(); ++block) {
    if (!cfg.is_reachable(block)) continue;
    mir::Location location = cfg.start(block);
    for (const mir::Statement& statement : program.body.blocks[block].statements) {
      if (statement.kind == mir::StatementKind::Assign && statement.rvalue.is_borrow()) {
        add(statement, location);
      }
      ++location;
    }
  }
  facts.loan_count = loans_.size();
  phases_.assign(loans_.size(), {});
}

void Loans::add(const mir::Statement& statement, mir::Location location) {
  const mir::PlaceTable& places = program_->body.places;
  const mir::Rvalue& borrow = statement.rvalue;
  if (places[borrow.place].behind_shared) return;
  const LoanId loan = by_location_[location] = loans_.size();
  loans_.push_back({borrow.place, statement.place, borrow.kind, location});

  const uint32_t word = loan / kWordBits;
  uint32_t& first = locals_[places[borrow.place].local].first_group;
  uint32_t found = first;
  while (found != kAbsent && groups_[found].word == word && groups_[found].place != borrow.place) {
    found = groups_[found].next;
  }
  if (found == kAbsent || groups_[found].word != word) {
    groups_.push_back({borrow.place, word, first});
    found = first = groups_.size() - 1;
  }
  Group& group = groups_[found];
  if (borrow.kind == mir::RvalueKind::SharedBorrow) {
    group.shared |= bit_of(loan);
  } else if (borrow.kind == mir::RvalueKind::MutableBorrow) {
    group.exclusive |= bit_of(loan);
  } else {
    group.two_phase |= bit_of(loan);
    locals_[places[statement.place].local].reservation = loan;
  }

  mir::PlaceId top = borrow.place;
  while (top != mir::kNone && places[top].step != mir::Step::Deref) top = places[top].parent;
  if (top == mir::kNone) local_data_.insert(loan);
}

bool Loans::overlaps(mir::PlaceId borrowed, mir::PlaceId accessed, Reach reach,
                     bool indices_may_meet) const {
  const mir::PlaceTable& places = program_->body.places;
  const mir::TypeTable& types = program_->types;
  // Of the steps that only the loan takes, the one nearest to the accessed place decides.
  bool reached = true;
  for (; places[borrowed].depth > places[accessed].depth; borrowed = places[borrowed].parent) {
    if (reach == Reach::Deep) continue;
    const mir::TypeId base = places[places[borrowed].parent].type;
    if (places[borrowed].step == mir::Step::Deref) {
      if (reach == Reach::Shallow || types[base].is_reference()) reached = false;
    } else if (reach == Reach::Drop && types.adt(base) != nullptr) {
      reached |= types.adt(base)->has_destructor;
    }
  }
  if (!reached) return false;
  while (places[accessed].depth > places[borrowed].depth) accessed = places[accessed].parent;
  for (; places[borrowed].depth > 0; borrowed = places[borrowed].parent) {
    if (places[borrowed].step == mir::Step::Index
            ? !indices_may_meet
            : places[borrowed].index != places[accessed].index) {
      return false;
    }
    accessed = places[accessed].parent;
  }
  return true;
}

void Loans::invalidate(const LoansRow& row) {
  if (row.bits != 0) facts_->invalidated.push_back(row);
}

void Loans::access(Point at, mir::PlaceId place, Reach reach, Access kind, LoanId exempt) {
  if (faults::read_is_shallow && reach == Reach::Deep) reach = Reach::Shallow;
  for (uint32_t i = first_group(place); i != kAbsent; i = groups_[i].next) {
    const Group& group = groups_[i];
    if (!overlaps(group.place, place, reach, true)) continue;
    uint64_t bits = group.exclusive;
    if (kind == Access::Read) {
      if (group.two_phase != 0) two_phase_reads_.push_back({at, group.word, group.two_phase});
    } else if (kind == Access::Reserve) {
      if (group.shared != 0) harmless_.push_back({at, group.word, group.shared});
      bits |= group.two_phase;
    } else {
      bits |= group.shared | group.two_phase;
    }
    if (group.word == exempt / kWordBits) bits &= ~bit_of(exempt);
    invalidate({at, group.word, bits});
  }
}

void Loans::issue(Point mid, mir::Location location, OriginId origin) {
  const LoanId loan = by_location_[location];
  if (loan == kAbsent) return;
  facts_->issued.push_back({mid, origin, loan});
  if (loans_[loan].kind != mir::RvalueKind::TwoPhaseBorrow) return;
  phases_[loan].reserved = mid;
  phase_changes_.push_back({mid, loan});
}

void Loans::activate(Point at, mir::Location location, LoanId loan) {
  loans_[loan].activated_at = location;
  phases_[loan].activated = at;
  phase_changes_.push_back({at, loan});
  const size_t known = facts_->invalidated.size();
  access(at, loans_[loan].place, Reach::Deep, Access::Write, loan);
  activation_conflicts_.insert(activation_conflicts_.end(), facts_->invalidated.begin() + known,
                               facts_->invalidated.end());
}

void Loans::overwrite(Point mid, mir::PlaceId place) {
  const mir::Place& written = program_->body.places[place];
  const bool kills_all =
      written.depth == 0 || (written.depth == 1 && written.step == mir::Step::Deref);
  for (uint32_t i = first_group(place); i != kAbsent; i = groups_[i].next) {
    const Group& group = groups_[i];
    if (kills_all || overlaps(group.place, place, Reach::Deep, false)) {
      facts_->killed.push_back({mid, group.word, group.shared | group.exclusive | group.two_phase});
    }
  }
}

void Loans::leave_function(Point at) {
  local_data_.for_each_word(
      [&](uint32_t word, uint64_t bits) { harmless_.push_back({at, word, bits}); });
}

void Loans::finish() {
  if (has_two_phase()) find_activated();
  for (LoansRow row : two_phase_reads_) {
    for_each_bit(row.word, row.bits, [&](LoanId loan) {
      if (!is_active(loan, row.point)) row.bits &= ~bit_of(loan);
    });
    invalidate(row);
  }
  facts_->invalidated.insert(facts_->invalidated.end(), harmless_.begin(), harmless_.end());
}

void Loans::find_activated() {
  const FlowGraph& graph = facts_->graph;
  reset(activated_, graph.run_count());
  RowCursor cursor(phase_changes_);
  worklist_.forward(graph, [&](RunId run) {
    state_ = activated_[run];
    cursor.seek(graph.first(run));
    while (const PointRow* change = cursor.next_before(graph.end(run))) {
      const LoanId loan = change->atom;
      change->point == phases_[loan].reserved ? state_.erase(loan) : state_.insert(loan);
    }
    worklist_.pass_on(graph, run, state_, activated_);
  });
}

bool Loans::excludes_reads_on_entry(LoanId loan, RunId run) const {
  return loans_[loan].kind == mir::RvalueKind::TwoPhaseBorrow
             ? activated_[run].contains(loan)
             : loans_[loan].kind == mir::RvalueKind::MutableBorrow;
}

bool Loans::is_active(LoanId loan, Point at) const {
  const RunId run = facts_->graph.run_of(at);
  const auto passed = [&](Point point) { return point >= facts_->graph.first(run) && point <= at; };
  const auto [reserved, activated] = phases_[loan];
  if (passed(reserved)) return passed(activated) && activated > reserved;
  return passed(activated) || activated_[run].contains(loan);
}

}  // namespace borrowfuzz::polonius

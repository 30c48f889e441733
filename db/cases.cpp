// The cases of a finding.

#include <algorithm>
#include <set>
#include <tuple>

#include "db/database.h"
#include "db/tables.h"

namespace borrowfuzz::db {

std::vector<CaseRow> read_cases(Connection& sql, std::string_view finding) {
  Rows rows = sql.query(
      "SELECT c.id, part, runs.started, checked, passing, c.options, c.faults, statements, c.seed,"
      "       position, reduced, point, place, detail, text "
      "FROM cases c JOIN parts ON parts.id = part JOIN runs ON runs.id = run WHERE finding = ? "
      "ORDER BY passing, statements, length(text), reduced DESC, runs.started DESC, position, c.id",
      finding);
  std::vector<CaseRow> cases;
  CaseRow row;
  StoredCase& c = row.stored;
  while (rows.next(row.id, row.part, row.run_started, row.checked, row.passing, c.setup.options,
                   c.setup.faults, c.statements, c.seed, c.index, c.reduced, c.point, c.place,
                   c.detail, c.text))
    cases.push_back(row);
  return cases;
}

void add_case(Connection& sql, const std::string& finding, const CaseRow& row) {
  const StoredCase& c = row.stored;
  sql.execute(
      "INSERT INTO cases (finding, part, passing, checked, options, faults, statements, seed,"
      "                   position, reduced, point, place, detail, text) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      finding, row.part, row.passing, row.checked, c.setup.options, c.setup.faults, c.statements,
      c.seed, c.index, c.reduced, c.point, c.place, c.detail, c.text);
}

void update_case(Connection& sql, const std::string& finding, const CaseRow& row) {
  sql.execute(
      "UPDATE cases SET passing = ?1, options = ?2, faults = ?3, checked = ?4 "
      "WHERE finding = ?5 AND text = ?6 AND checked <= ?4"
      "  AND (passing, options, faults) != (?1, ?2, ?3)",
      row.passing, row.stored.setup.options, row.stored.setup.faults, row.checked, finding,
      row.stored.text);
}

const CaseRow& first_of(const std::vector<CaseRow>& cases) {
  if (cases.empty()) throw std::logic_error("a finding has no case");
  return *std::ranges::min_element(cases, {}, [](const CaseRow& row) {
    return std::tuple(row.run_started, row.stored.reduced, row.stored.index);
  });
}

FindingCases Database::cases(std::string_view id) const {
  return connection_->read([&] {
    const std::vector<CaseRow> rows = read_cases(*connection_, id);
    FindingCases cases{.first = first_of(rows).stored, .smallest = rows.front().stored};
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (const CaseRow& row : rows) {
      const StoredCase& stored = row.stored;
      const std::string_view seed = stored.text.empty() ? stored.seed : std::string_view();
      if (seen.emplace(stored.text, seed).second) cases.all.push_back(stored);
    }
    return cases;
  });
}

}  // namespace borrowfuzz::db

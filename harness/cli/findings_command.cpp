#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/support/suggest.h"
#include "harness/cli/command.h"
#include "harness/cli/outcome_output.h"
#include "harness/subjects/registry.h"
#include "reports/json.h"
#include "reports/summaries.h"
#include "reports/words.h"

namespace borrowfuzz::cli {
namespace {

using Json = nlohmann::ordered_json;

Json case_json(const db::StoredCase& stored) {
  return {{"text", stored.text},          {"statements", stored.statements},
          {"seed", stored.seed},          {"point", stored.point},
          {"place", stored.place},        {"detail", stored.detail},
          {"faults", stored.setup.faults}};
}

class Findings : public Command {
 public:
  Usage usage() override {
    return {
        "List the findings, or show one",
        {"borrowfuzz findings", "borrowfuzz findings --state new --state regressed --json",
         "borrowfuzz findings 3fa9"},
        {{"FINDING", &id_, "Show this one, by its id or the start of it"},
         {"--state STATE", &states_, "Only those that are new, regressed, open, flaky or fixed"},
         {"--subject NAME", &subject_, "Only those of this subject"},
         database_option(file_),
         json_option(json_)}};
  }

  Status run() override {
    const db::Database database(file_, db::Database::Open::Existing);
    if (id_.empty())
      list(database.findings());
    else
      show(database, database.finding(id_));
    return Status::Clean;
  }

 private:
  void list(std::vector<db::Finding> findings) const {
    using enum db::State;
    const std::array known{name(New), name(Regressed), name(Open), name(Flaky), name(Fixed)};
    for (const std::string& state : states_)
      if (std::ranges::count(known, state) == 0) throw unknown_name("state", state, known);
    if (!subject_.empty()) subject_named(subject_);
    std::erase_if(findings, [&](const db::Finding& finding) {
      return (!subject_.empty() && finding.key.subject != subject_) ||
             (!states_.empty() && std::ranges::count(states_, name(finding.state)) == 0);
    });
    if (json_) return print_json(reports::to_json(findings));
    fmt::print("{}", findings.empty() ? "No findings.\n" : reports::findings_table(findings));
    const bool any_fails = !findings.empty() && findings.front().state != Fixed;
    print_next_step(any_fails ? "repro " + findings.front().id : "run", file_);
  }

  void show(const db::Database& database, const db::Finding& finding) const {
    const db::FindingCases cases = database.cases(finding.id);
    Json json = reports::to_json(finding);
    json["smallest"] = case_json(cases.smallest);
    json["first"] = case_json(cases.first);
    std::string text = reports::findings_table({&finding, 1}) + "\n";
    if (!finding.triage.note.empty()) text += fmt::format("Note: {}\n\n", finding.triage.note);
    for (const db::Change& change : database.changes()) {
      if (change.finding != finding.id) continue;
      const db::Run run = database.run(change.run);
      json["history"].push_back({{"state", name(change.state)}, {"run", reports::to_json(run)}});
      text += fmt::format("{:9}  in run {}, {}{}\n", name(change.state), run.id,
                          reports::short_time(run.start.started),
                          run.start.revision.empty() ? "" : ", " + run.start.revision);
    }
    if (json_) return print_json(Json::array({json}));
    const db::StoredCase& smallest = cases.smallest;
    const Violation witness{finding.key.invariant, finding.key.rule, finding.key.shape,
                            smallest.point,        smallest.place,   smallest.detail};
    text += fmt::format("\n{}\n\n{}", describe(witness), smallest.text);
    fmt::print("{}", reports::printable(text));
    print_next_step("repro " + finding.id, file_);
  }

  static void print_json(Json findings) {
    Json document;
    document["findings"] = std::move(findings);
    fmt::print("{}", reports::json_text(document));
  }

  std::string id_, subject_, file_{kDefaultDatabase};
  std::vector<std::string> states_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> findings_command() { return std::make_unique<Findings>(); }

}  // namespace borrowfuzz::cli

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/cli/command.h"
#include "harness/support/log.h"
#include "reports/json.h"
#include "reports/summaries.h"

namespace borrowfuzz::cli {
namespace {

class Merge : public Command {
 public:
  Usage usage() override {
    return {"Add other databases to this one; merging twice changes nothing",
            {"borrowfuzz merge shard-*.db", "borrowfuzz merge --db all.db monday.db tuesday.db"},
            {{"FILE", &sources_, "The databases to add", true},
             database_option(file_),
             json_option(json_)}};
  }

  Status run() override {
    using enum db::Database::Open;
    // A mistyped name is refused before anything is written.
    for (const std::string& source : sources_) {
      const db::Database checked_at_once(source, Existing);
      if (std::filesystem::is_empty(source)) log::warn(source + " is empty, so it adds nothing");
    }
    db::Database database(file_, Create);
    std::set<db::RunId> changed;
    for (const std::string& source : sources_)
      changed.merge(database.merge(db::Database(source, Existing)));

    std::vector<db::Run> runs;
    nlohmann::ordered_json document{{"runs", nlohmann::ordered_json::array()}};
    for (const db::RunId id : changed) {
      runs.push_back(database.run(id));
      if (json_) document["runs"].push_back(reports::to_json(runs.back(), database.tallies(id)));
    }
    if (json_) {
      fmt::print("{}", reports::json_text(document));
    } else {
      fmt::print("{}", runs.empty() ? "No run was added or changed.\n" : reports::runs_table(runs));
      print_next_step("report", file_);
    }
    return Status::Clean;
  }

 private:
  std::vector<std::string> sources_;
  std::string file_{kDefaultDatabase};
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<Merge>(); }

}  // namespace borrowfuzz::cli

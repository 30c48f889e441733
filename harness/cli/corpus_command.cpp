#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/support/suggest.h"
#include "harness/campaign/coverage/coverage.h"
#include "harness/cli/case_files.h"
#include "harness/cli/command.h"
#include "harness/subjects/registry.h"
#include "reports/json.h"

namespace borrowfuzz::cli {
namespace {

class CorpusCommand : public Command {
 public:
  Usage usage() override {
    return {"List, add to or prune the cases that the coverage engine keeps",
            {"borrowfuzz corpus", "borrowfuzz corpus add corpus/cases", "borrowfuzz corpus prune"},
            {{"ACTION", &action_, "list (the default), add or prune"},
             {"PATH", &paths_, "For add: a file of cases, or a folder"},
             {"--subject NAME", &subject_, "Only this subject"},
             {"--corpus DIR", &folder_, "The corpus (default: beside the database)"},
             database_option(database_),
             json_option(json_)}};
  }

  Status run() override {
    constexpr std::array<std::string_view, 3> kActions{"list", "add", "prune"};
    if (std::ranges::count(kActions, action_) == 0) throw unknown_name("action", action_, kActions);
    if ((action_ == "add") == paths_.empty())
      throw InputError(paths_.empty() ? "name the files to add" : "only `corpus add` takes files");
    const Corpus corpus(folder_.empty() ? Corpus::beside(database_).string() : folder_);
    const auto subjects = subject_.empty() ? all_subjects() : std::vector{&subject_named(subject_)};

    nlohmann::ordered_json document{{"folder", corpus.root().string()}};
    size_t changed = 0;
    if (action_ == "add") document["added"] = changed = add(corpus);
    if (action_ == "prune") {
      for (const Subject* subject : subjects) changed += prune_corpus(corpus, *subject, {});
      document["removed"] = changed;
    }
    if (!json_ && action_ != "list")
      fmt::print("{} {}.\n", action_ == "add" ? "Added" : "Removed", counted(changed, "case"));
    for (const Subject* subject : subjects) {
      const std::string folder = corpus.folder(subject->name);
      const size_t cases = corpus.files(subject->name).size();
      document["subjects"].push_back(
          {{"subject", subject->name}, {"cases", cases}, {"folder", folder}});
      if (!json_) fmt::print("{:10} {:>14}  {}\n", subject->name, counted(cases, "case"), folder);
    }
    if (json_)
      fmt::print("{}", reports::json_text(document));
    else
      print_next_step(
          "run --engine coverage" + (folder_.empty() ? "" : " --corpus " + shell_quoted(folder_)),
          database_);
    return Status::Clean;
  }

 private:
  size_t add(const Corpus& corpus) const {
    // Bad input in any file adds nothing.
    std::vector<std::pair<std::string_view, std::string>> texts;
    for (const std::filesystem::path& file : case_files(paths_)) {
      for (const Reading& reading : read_case_file(file, subject_))
        for (const auto& read : reading.cases)
          texts.emplace_back(reading.subject->name, read->text());
    }
    size_t added = 0;
    for (const auto& [subject, text] : texts) added += corpus.add(subject, text) ? 1 : 0;
    return added;
  }

  std::string action_ = "list";
  std::vector<std::string> paths_;
  std::string subject_, folder_;
  std::string database_{kDefaultDatabase};
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> corpus_command() { return std::make_unique<CorpusCommand>(); }

}  // namespace borrowfuzz::cli

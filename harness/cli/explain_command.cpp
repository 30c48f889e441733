#include <fmt/core.h>

#include "core/support/input_error.h"
#include "harness/cli/case_files.h"
#include "harness/cli/command.h"
#include "harness/subjects/registry.h"
#include "harness/support/log.h"
#include "harness/support/text_file.h"

namespace borrowfuzz::cli {
namespace {

class Explain : public Command {
 public:
  Usage usage() override {
    return {
        "Show the states and actions at each point of a file's functions",
        {"borrowfuzz explain case.mir", "borrowfuzz explain case.mir --function f --html f.html"},
        {{"PATH", &path_, "A file of cases", true},
         {"--function NAME", &function_, "Only this function"},
         {"--subject NAME", &subject_, "Whose analysis (default for .mir files: pcg)"},
         {"--html FILE", &html_, "Write one function as a page to step through"},
         fault_option(faults_),
         json_option(json_)}};
  }

  Status run() override {
    if (json_ && !html_.empty()) throw InputError("choose one of --json and --html");
    faults_named(faults_);
    Reading reading = std::move(read_case_file(path_, subject_).front());
    keep_named(reading, function_);
    plant_faults(faults_);
    if (!html_.empty()) {
      write_page(reading);
    } else if (json_) {
      // A function at a time, since all of a large file's would not fit in memory.
      fmt::print("{{\"functions\": [\n");
      for (const auto& read : reading.cases)
        fmt::print("{}{}", read == reading.cases.front() ? "" : ",",
                   read->explain(ExplainFormat::Json));
      fmt::print("]}}\n");
    } else {
      for (const auto& read : reading.cases)
        fmt::print("{}{}", read == reading.cases.front() ? "" : "\n",
                   read->explain(ExplainFormat::Text));
    }
    return Status::Clean;
  }

 private:
  void write_page(const Reading& reading) const {
    Case& shown = *reading.cases.front();
    if (reading.cases.size() > 1) {
      log::info(fmt::format("drawing {}, the first of {}; --function chooses another", shown.name(),
                            counted(reading.cases.size(), "function")));
    }
    if (std::error_code missing; std::filesystem::equivalent(html_, path_, missing))
      throw InputError("--html: that would overwrite the input");
    write_text_file(html_, shown.explain(ExplainFormat::Html));
    fmt::print("Wrote {}. Open it in a browser.\n", html_);
  }

  std::string path_, function_, subject_, html_;
  std::vector<std::string> faults_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace borrowfuzz::cli

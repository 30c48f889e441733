#include "harness/cli/site_options.h"

#include <stdexcept>

#include <fmt/core.h>

#include "harness/campaign/judge.h"
#include "harness/cli/command.h"
#include "harness/subjects/registry.h"
#include "harness/support/colour.h"
#include "harness/support/text_file.h"
#include "harness/workers/death.h"
#include "harness/workers/process.h"
#include "reports/words.h"

namespace borrowfuzz::cli {
namespace {

std::string draw(const db::Finding& finding, const db::StoredCase& stored) {
  if (stop_requested()) return "";
  if (finding.key.target == db::kBuiltinTarget &&
      (finding.key.invariant == kNoHang || finding.key.invariant == kMemoryLimit))
    throw std::runtime_error("There is no drawing: the analysis does not finish on this case.");
  if (stored.text.empty())
    throw std::runtime_error("There is no drawing: the failure came while making the case.");
  const ScratchFolder scratch;
  const std::filesystem::path page = scratch.path() / "page.html";
  const auto death = Containment({}, Containment::Temper::Patient).run([&] {
    plant_faults(stored.setup.faults);
    const auto drawn = read_case(subject_named(finding.key.subject), stored.text);
    write_text_file(page, drawn->explain(ExplainFormat::Html));
  });
  if (death) throw std::runtime_error("There is no drawing: " + death->detail);
  return read_text_file(page);
}

}  // namespace

reports::SiteOptions site_options(const std::string& database) {
  return {.command_suffix = database == kDefaultDatabase ? "" : " --db " + shell_quoted(database),
          .draw = draw};
}

std::string report_notice(const reports::History& history, const std::filesystem::path& folder) {
  std::string text = styled(Style::Bold, history.headline()) + "\n";
  for (const std::string& warning : history.warnings())
    text += fmt::format("  {}\n", reports::one_line(warning));
  return text + fmt::format("The report is {}\n", (folder / "index.html").string());
}

}  // namespace borrowfuzz::cli

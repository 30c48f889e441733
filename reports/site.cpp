#include "reports/site.h"

#include <chrono>
#include <fstream>
#include <ranges>
#include <set>
#include <sstream>

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "core/support/input_error.h"
#include "reports/overview.h"
#include "reports/summaries.h"
#include "reports/templates.h"
#include "reports/words.h"

namespace borrowfuzz::reports {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr size_t kAlwaysDrawn = 10;
constexpr std::chrono::seconds kDrawingTime{3};
constexpr std::string_view kOurMark = R"(<meta name="generator" content="borrowfuzz">)";

std::string index_page(const History& history) {
  json values = overview_values(history);
  values["page"] = history.headline();
  return render("index.html", values);
}

std::string findings_page(const History& history) {
  json values{{"page", "Findings"}, {"count", history.findings().size()}};
  for (const db::Finding& finding : history.findings())
    values["findings"].push_back(finding_row(history, finding));
  return render("findings.html", values);
}

std::string runs_page(const History& history) {
  json values{{"page", "Runs"}};
  for (const db::Run& run : history.runs() | std::views::reverse)
    values["runs"].push_back(run_row(run));
  return render("runs.html", values);
}

struct TopPage {
  const char* path;
  std::string (*make)(const History&);  // null for an asset
};

// The index comes first, since it marks the folder as ours.
constexpr TopPage kTopPages[]{{"index.html", index_page},  {"findings.html", findings_page},
                              {"runs.html", runs_page},    {"report.md", markdown_report},
                              {"junit.xml", junit_report}, {"report.json", json_report},
                              {"style.css", nullptr},      {"site.css", nullptr},
                              {"site.js", nullptr},        {"chart.min.js", nullptr}};

std::string finding_path(const db::Finding& finding) { return "findings/" + finding.id + ".html"; }

// Named after what it draws, so that a file that is there is up to date.
std::string drawing_path(const db::Finding& finding, const db::StoredCase& drawn) {
  const std::string key = fmt::format("{}{}", fmt::join(drawn.setup.faults, " "), drawn.text);
  boost::crc_32_type crc;
  crc.process_bytes(key.data(), key.size());
  return fmt::format("drawings/{}-{:08x}.html", finding.id, crc.checksum());
}

// The one whose page or drawing that would be, or null.
const db::Finding* finding_of(const History& history, const fs::path& path) {
  const std::string stem = path.stem();
  return path.extension() == ".html" ? history.finding(stem.substr(0, stem.find('-'))) : nullptr;
}

json case_values(const db::StoredCase& stored) {
  return {{"text", printable(stored.text)},
          {"size", stored.statements},
          {"point", one_line(stored.point)},
          {"place", one_line(stored.place)},
          {"detail", printable(stored.detail)},
          {"seed", one_line(stored.seed)},
          {"faults", one_line(fmt::to_string(fmt::join(stored.setup.faults, ", ")))}};
}

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(text).str();
}

// A reader sees the old file or the new, never a part.
void publish(const fs::path& file, const std::string& text) {
  if (contents(file) == text) return;
  const fs::path draft = fmt::format("{}.{}.tmp", file.string(), getpid());
  std::ofstream out(draft, std::ios::binary);
  out << text;
  out.close();
  if (!out) {
    const std::error_code error(errno, std::generic_category());
    fs::remove(draft);
    throw std::system_error(error, "cannot write " + file.string());
  }
  fs::rename(draft, file);
}

}  // namespace

Site::Site(const db::Database& database, const History& history, SiteOptions options)
    : database_(database), history_(history), options_(std::move(options)) {}

std::string Site::finding_page(const db::Finding& finding, const db::FindingCases& cases,
                               const std::string& drawing, const std::string& why_not_drawn) const {
  json values = finding_row(history_, finding);
  values["page"] = values["title"];
  values["root"] = "../";
  values["suffix"] = one_line(options_.command_suffix);
  values["smallest"] = case_values(cases.smallest);
  if (cases.first.text != cases.smallest.text) values["first"] = case_values(cases.first);
  values["drawing"] = drawing;
  values["is_outside"] = finding.key.target != db::kBuiltinTarget;
  values["why_not_drawn"] = printable(why_not_drawn);
  values["duplicate_of"] = finding.triage.duplicate_of;
  for (const db::Change& change : history_.life(finding) | std::views::reverse) {
    values["life"].push_back(run_row(history_.run(change.run)));
    values["life"].back()["change"] = name(change.state);
  }
  return render("finding.html", values);
}

std::optional<std::string> Site::page(const std::string& path) const {
  for (const TopPage& top : kTopPages)
    if (path == top.path)
      return top.make != nullptr ? top.make(history_) : std::string(asset(path));
  const db::Finding* finding = finding_of(history_, path);
  if (finding == nullptr) return std::nullopt;
  const db::FindingCases cases = database_.cases(finding->id);
  const std::string drawing = drawing_path(*finding, cases.smallest);
  if (path == finding_path(*finding)) return finding_page(*finding, cases, drawing, "");
  if (path != drawing) return std::nullopt;
  try {
    return options_.draw(*finding, cases.smallest);
  } catch (const std::runtime_error& error) {
    return render("not_drawn.html", {{"why_not_drawn", printable(error.what())}});
  }
}

void Site::write(const fs::path& folder) const {
  prepare_site_folder(folder);
  for (const TopPage& top : kTopPages) publish(folder / top.path, page(top.path).value());
  for (const char* subfolder : {"findings", "drawings"}) create_directory(folder / subfolder);

  std::set<fs::path> current;
  size_t attempts = 0;
  const auto deadline = std::chrono::steady_clock::now() + kDrawingTime;
  for (const db::Finding& finding : history_.findings()) {
    const db::FindingCases cases = database_.cases(finding.id);
    const std::string path = drawing_path(finding, cases.smallest);
    current.insert(folder / path);
    std::string drawing, why_not_drawn;
    if (!exists(folder / path) &&
        (attempts++ < kAlwaysDrawn || std::chrono::steady_clock::now() < deadline)) {
      try {
        drawing = options_.draw(finding, cases.smallest);
      } catch (const std::runtime_error& error) {
        why_not_drawn = error.what();
      }
    }
    if (!drawing.empty()) publish(folder / path, drawing);
    publish(folder / finding_path(finding),
            finding_page(finding, cases, exists(folder / path) ? path : "", why_not_drawn));
  }
  for (const fs::path& file : fs::directory_iterator(folder / "drawings"))
    if (!current.contains(file) && finding_of(history_, file) != nullptr) fs::remove(file);
}

void prepare_site_folder(const fs::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError(
        fmt::format("{}: cannot write the report there: {}", folder.string(), error.message()));
  if (contents(folder / "index.html").find(kOurMark) != std::string::npos) return;
  for (const TopPage& top : kTopPages)
    if (exists(folder / top.path))
      throw InputError(fmt::format("{} is not part of a report, and would be overwritten",
                                   (folder / top.path).string()));
}

}  // namespace borrowfuzz::reports

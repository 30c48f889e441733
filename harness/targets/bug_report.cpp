#include "harness/targets/bug_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/support/input_error.h"
#include "harness/support/shell_words.h"
#include "harness/targets/outside_program.h"
#include "harness/targets/verdict_checks.h"
#include "harness/workers/death.h"

namespace borrowfuzz {
namespace {

// The fence is longer than any in the text.
std::string fenced(std::string_view language, std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{0}\n", fence, language, text);
}

std::string command_line(const BugReport& report) {
  std::string command;
  for (const auto& [name, value] : report.environment)
    command += name + "=" + shell_quoted(value) + " ";
  for (const std::string& word : report.command) command += shell_quoted(word) + " ";
  command.pop_back();
  return command;
}

}  // namespace

void state_violation(const Violation& violation, BugReport& report) {
  report.seen = violation.detail;
  if (std::ranges::count(kSurvivalInvariants, violation.invariant) > 0) {
    report.expected = "It accepts or rejects the function.";
  } else if (violation.invariant == kExecution) {
    report.expected = "It rejects the function, which is unsafe.";
  } else if (violation.invariant == kNllCompatibility) {
    report.expected = "It accepts the function, as NLL does.";
  } else {
    report.expected = "It gives the same answer as borrowfuzz's own analysis.";
  }
}

std::string to_markdown(const BugReport& report) {
  std::string text = fmt::format(
      "## {}\n\n{}\n## Command\n\n{}\n## Expected\n\n{}\n\n## Seen\n\n{}", report.file_name,
      fenced(report.file_name.ends_with(".rs") ? "rust" : "text", report.source),
      fenced("sh", command_line(report)), report.expected, fenced("text", report.seen));
  if (!report.output.empty()) text += "\n## Output\n\n" + fenced("text", report.output);
  return text + "\n## Version\n\n" + fenced("text", report.version);
}

std::string to_text(const BugReport& report) {
  std::string text;
  if (!report.case_text.empty())
    text = fmt::format("As {}:\n\n{}\n", report.file_name, report.source);
  text += fmt::format("Command:  {}\nExpected: {}\n", command_line(report), report.expected);
  if (!report.output.empty()) text += "Output:\n" + report.output;
  return text;
}

void write_bug_report(const BugReport& report, const std::filesystem::path& folder) {
  try {
    write_file(folder / report.file_name, report.source);
    if (!report.case_text.empty()) write_file(folder / "case.mir", report.case_text);
    write_file(folder / "README.md", to_markdown(report));
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace borrowfuzz

#include "harness/cli/command.h"

#include <cerrno>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "harness/support/colour.h"

namespace borrowfuzz::cli {

std::vector<std::string> Option::names() const {
  return absl::StrSplit(std::string(syntax.substr(0, syntax.find(' '))), ',');
}

std::string_view Option::value_name() const {
  const size_t space = syntax.find(' ');
  return space == std::string_view::npos ? "" : syntax.substr(space + 1);
}

void print_next_step(std::string_view arguments, std::string_view database) {
  std::string line = fmt::format("{} {}", shell_quoted(program_invocation_name), arguments);
  if (database != kDefaultDatabase) line += " --db " + shell_quoted(database);
  fmt::print("\nNext: {}\n", styled(Style::Bold, line));
}

}  // namespace borrowfuzz::cli

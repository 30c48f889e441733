#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "harness/support/quantities.h"
#include "harness/support/shell_words.h"

// A command is one file, NAME_command.cpp, that defines `NAME_command()`, and one line in
// commands.def. It prints results with fmt::print and all else through harness/support/log.h. An
// InputError ends it with status 2, and any other exception with status 3.
namespace borrowfuzz::cli {

enum class Status : uint8_t { Clean = 0, Finding = 1, BadInput = 2, HarnessFailed = 3 };

// Where an option's value goes. A bool is a flag, and a vector takes the option many times.
using Destination = std::variant<bool*, std::string*, std::vector<std::string>*, uint64_t*,
                                 std::optional<uint64_t>*, Seconds*, std::optional<Seconds>*>;

struct Option {
  // "--json", "--seed S" or "-j,--jobs J"; without a dash, as "PATH", a positional argument.
  std::string_view syntax;
  Destination destination;
  std::string_view help;
  bool required = false;

  std::vector<std::string> names() const;  // "-j" and "--jobs"
  std::string_view value_name() const;     // "J"; empty for a flag or a positional argument
};

struct Usage {
  std::string_view summary;
  std::vector<std::string_view> examples;  // whole command lines
  std::vector<Option> options;
};

class Command {
 public:
  virtual ~Command() = default;
  // The options point at members, which hold their values by the time of `run`.
  virtual Usage usage() = 0;
  virtual Status run() = 0;
};

// Options that mean the same in every command that has them.
inline constexpr std::string_view kDefaultDatabase = "borrowfuzz.db";
inline Option database_option(std::string& path) {
  return {"--db FILE", &path, "The database (default: borrowfuzz.db)"};
}
inline Option json_option(bool& json) { return {"--json", &json, "Print one JSON document"}; }
inline Option fault_option(std::vector<std::string>& names) {
  return {"--fault ID", &names, "Plant this fault or group of faults; may be repeated"};
}

// Ends a result with the command to type next, given without the program's name. A database other
// than the default is added to it.
void print_next_step(std::string_view arguments, std::string_view database = kDefaultDatabase);

// The whole program: parses the arguments, runs a command and returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace borrowfuzz::cli

// The only file that includes CLI11, which is slow to compile.

#include <csignal>
#include <cstdio>
#include <system_error>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "core/support/suggest.h"
#include "harness/cli/command_list.h"
#include "harness/support/log.h"

namespace borrowfuzz::cli {
namespace {

void store(bool& flag, const std::string&) { flag = true; }
void store(std::string& text, const std::string& word) { text = word; }
void store(std::vector<std::string>& list, const std::string& word) { list.push_back(word); }
void store(uint64_t& number, const std::string& word) { number = parse_number(word); }
void store(Seconds& duration, const std::string& word) { duration = parse_duration(word); }
template <typename Value>
void store(std::optional<Value>& value, const std::string& word) {
  store(value.emplace(), word);
}

void add_option(CLI::App& app, const Option& option) {
  const std::string names = fmt::to_string(fmt::join(option.names(), ","));
  const std::string help(option.help);
  if (bool* const* flag = std::get_if<bool*>(&option.destination)) {
    app.add_flag_callback(names, [flag = *flag] { *flag = true; }, help);
    return;
  }
  const auto take = [names, destination = option.destination](const CLI::results_t& words) {
    try {
      for (const std::string& word : words)
        std::visit([&](auto* value) { store(*value, word); }, destination);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", names, error.what()));
    }
    return true;
  };
  CLI::Option* added = app.add_option(names, CLI::callback_t(take), help);
  added->required(option.required);
  added->option_text(std::string(option.value_name()));
  if (std::holds_alternative<std::vector<std::string>*>(option.destination)) {
    added->take_all();
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
  }
}

void add_command(CLI::App& program, const NamedCommand& named) {
  const Usage usage = named.command->usage();
  CLI::App& app = *program.add_subcommand(std::string(named.name), std::string(usage.summary));
  app.group("Commands");
  for (const Option& option : usage.options) add_option(app, option);
  app.add_flag_callback(
      "-q,--quiet", [] { log::set_verbosity(true, false); }, "Log only warnings and errors");
  app.add_flag_callback("-v,--verbose", [] { log::set_verbosity(false, true); }, "Log more");
  std::string examples = "Examples:";
  for (const std::string_view example : usage.examples) examples += fmt::format("\n  {}", example);
  app.footer(examples);
}

InputError unexpected_word(const CLI::App& app, const std::string& word) {
  if (!word.starts_with('-')) return InputError(fmt::format("unexpected argument '{}'", word));
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options())
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  return unknown_name("option", word.substr(0, word.find('=')),
                      std::vector<std::string_view>(names.begin(), names.end()));
}

Status dispatch(int argc, char** argv) {
  CLI::App program("Fuzzing and regression tracking for ownership and borrow analyses",
                   "borrowfuzz");
  program.set_version_flag("--version", "borrowfuzz " BORROWFUZZ_VERSION);
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(28);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  const std::vector<NamedCommand> commands = all_commands();
  std::vector<std::string_view> names;
  for (const NamedCommand& named : commands) {
    add_command(program, named);
    names.push_back(named.name);
  }
  program.footer(
      "Exit status: 0 nothing new, 1 a finding or an unmet expectation, 2 bad usage or input,\n"
      "3 the harness failed or lost work.\n\n"
      "Examples:\n  borrowfuzz run --time 10s\n  borrowfuzz run --help");

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (!words.empty() && !words.front().starts_with('-') &&
      std::ranges::find(names, words.front()) == names.end())
    throw unknown_name("command", words.front(), names);
  std::ranges::reverse(words);  // as CLI11 takes them
  try {
    program.parse(words);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return Status::Clean;
  } catch (const CLI::ParseError& error) {
    const CLI::App& app =
        program.get_subcommands().empty() ? program : *program.get_subcommands().front();
    if (app.remaining_size() != 0) throw unexpected_word(app, app.remaining().front());
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  for (const NamedCommand& named : commands)
    if (program.got_subcommand(std::string(named.name))) return named.command->run();
  std::fputs(program.help().c_str(), stderr);
  return Status::BadInput;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  // A closed pipe or a limit on file size must not end the program before it has stored its work.
  // Unlike SIG_IGN, a handler does not pass to the programs that we start.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  Status status = Status::HarnessFailed;
  std::string failure;
  try {
    const Status result = dispatch(argc, argv);
    log::progress("");
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return static_cast<int>(result);
  } catch (const InputError& error) {
    status = Status::BadInput;
    failure = error.what();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe && std::ferror(stdout) != 0) {
      std::signal(SIGPIPE, SIG_DFL);  // the reader has seen enough: end as any filter would
      std::raise(SIGPIPE);
    }
    failure = std::ferror(stdout) != 0 ? "cannot write the output: " + error.code().message()
                                       : error.what();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  std::fflush(stdout);
  log::error(failure);
  return static_cast<int>(status);
}

}  // namespace borrowfuzz::cli

#include <csignal>

#include <fcntl.h>
#include <linux/capability.h>
#include <pty.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/cli/command_list.h"
#include "harness/support/text_file.h"
#include "tests/harness/cli/cli_fixture.h"

namespace borrowfuzz {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

const std::string kFailing = "case fine\nn = 1\ncase bad\nn = 5\nn = 13\nn = 6\nn = 950\nn = 7\n";

using Commands = ToyCli;

TEST_F(Commands, EachHasAnExampleInItsHelp) {
  for (const cli::NamedCommand& named : cli::all_commands()) {
    const std::string name(named.name);
    const Finished help = cli(name + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  borrowfuzz " + name));
  }
}

TEST_F(Commands, BadUsageGetsStatusTwoAndACauseAndMakesNoDatabase) {
  write("cut.toy", "case a\nn = 1\nn =");
  write("binary.toy", std::string("case a\n\0\1", 9));
  write("empty.toy", "");
  write("notes/a.txt", "case a");
  write("other.db", "a file that is long enough, and is not a database of ours");
  const std::vector<std::pair<std::string, std::string>> causes{
      {"rnu", "did you mean 'run'?"},
      {"run --sed 1", "did you mean '--seed'?"},
      {"run --fault toy-rar", "did you mean 'toy-rare'?"},
      {"run --subject tyo", "did you mean 'toy'?"},
      {"run --subject toy --engine coverag", "did you mean 'coverage'?"},
      {"run --subject toy --target nobody", "unknown target 'nobody'"},
      {"run --time 5parsecs", "--time: bad duration '5parsecs'"},
      {"run --time -1", "bad duration"},
      {"run --cases -1", "bad number"},
      {"run --seed 18446744073709551616", "bad number"},
      {"run --jobs 0", "--jobs"},
      {"run --shard 4/3", "bad shard"},
      {"run stray", "unexpected argument 'stray'"},
      {"run --subject toy --db other.db", "other.db"},
      {"run --subject toy --db missing/folder.db", "missing/folder.db"},
      {"repro", "FINDING or --seed"},
      {"repro 12ab", "borrowfuzz.db"},
      {"check", "PATH is required"},
      {"check missing.toy", "missing.toy: No such file"},
      {"check cut.toy", "cut.toy:3: expected a number"},
      {"check binary.toy", "binary.toy:2: not UTF-8 text"},
      {"check empty.toy", "empty.toy:1: is empty"},
      {"check notes", "holds no file of cases"},
      {"check notes/a.txt", "not a file of cases"},
      {"corpus prnue", "did you mean 'prune'?"},
  };
  for (const auto& [arguments, cause] : causes) {
    const Finished finished = cli(arguments);
    EXPECT_EQ(finished.status, 2) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(cause)) << arguments;
    EXPECT_EQ(finished.out, "") << arguments;
  }
  EXPECT_FALSE(std::filesystem::exists(path("borrowfuzz.db")));
}

TEST_F(Commands, CheckReportsEachFunctionOfAFolder) {
  write("cases/a.toy", kFailing);
  write("cases/dépôt b/b.toy",
        "\xEF\xBB\xBF"
        "case expects_a_zero\r\nn = 2\r\n\r\ncase zero\r\nn = 0");
  const Finished checked = cli("check cases --json --fault toy-rare");
  EXPECT_EQ(checked.status, 1);
  const json functions = checked.json()["functions"];
  ASSERT_EQ(functions.size(), 4);
  EXPECT_EQ(functions[0]["violations"], json::array());
  EXPECT_EQ(functions[1]["violations"].at(0)["invariant"], "orderly");
  EXPECT_EQ(functions[2]["unmet"].at(0)["expected"], "rejected");
  EXPECT_EQ(functions[3]["verdict"], "rejected");
  EXPECT_EQ(cli("check cases/a.toy").status, 0);
  EXPECT_THAT(cli("check cases --fault toy-rare").out,
              HasSubstr("reduce cases/a.toy --function bad --fault toy-rare"));
}

TEST_F(Commands, ExplainGivesEachForm) {
  write("a.toy", kFailing);
  EXPECT_EQ(cli("explain a.toy --function bad").out, "story of bad\n");
  EXPECT_EQ(cli("explain a.toy --json").json()["functions"].at(1)["name"], "bad");
  EXPECT_EQ(cli("explain a.toy --html a.html").status, 0);
  EXPECT_EQ(read_text_file(path("a.html")), "page of fine\n");
  EXPECT_EQ(cli("explain a.toy --html a.toy").status, 2);
  EXPECT_EQ(cli("explain a.toy --html missing/a.html").status, 2);
  EXPECT_EQ(cli("explain a.toy --html /dev/full").status, 3);
  EXPECT_THAT(cli("explain a.toy --function bda").err, HasSubstr("did you mean 'bad'?"));
}

TEST_F(Commands, ReduceKeepsTheViolationEvenWhenCandidatesCrash) {
  write("a.toy", kFailing);
  EXPECT_EQ(cli("reduce a.toy --fault toy-rare").out, "case bad\nn = 13\nn = 950\n");
  EXPECT_EQ(cli("reduce a.toy").status, 2);
  write("b.toy", "case b\nn = 13\nn = 950\nn = 7\n");
  EXPECT_EQ(cli("reduce b.toy --fault toy-rare --fault toy-fragile").out,
            "case b\nn = 13\nn = 950\n");
}

TEST_F(Commands, ReduceTakesAScript) {
  write("a.toy", kFailing);
  write("keep.sh", "#!/bin/sh\ngrep -q 'n = 6' \"$1\"\n");
  std::filesystem::permissions(path("keep.sh"), std::filesystem::perms::owner_all);
  EXPECT_EQ(cli("reduce a.toy --test keep.sh --out small.toy").status, 0);
  EXPECT_EQ(read_text_file(path("small.toy")), "case bad\nn = 6\n");
  EXPECT_EQ(read_text_file(path("a.toy")), kFailing);
  EXPECT_EQ(cli("reduce a.toy --test false").status, 2);
}

TEST_F(Commands, CorpusAddsEachCaseOnce) {
  write("a.toy", kFailing);
  EXPECT_EQ(cli("corpus add a.toy --json").json()["added"], 2);
  EXPECT_EQ(cli("corpus add a.toy --json").json()["added"], 0);
  EXPECT_EQ(cli("corpus --subject toy --json").json()["subjects"].at(0)["cases"], 2);
  EXPECT_EQ(cli("corpus add a.toy --corpus /proc/read-only").status, 2);
}

TEST_F(Commands, AClosedPipeEndsQuietlyAndAFullDiskLoudly) {
  const Finished piped = finish(start("run --subject toy --cases 10", [] {
    int ends[2];
    if (pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0) close(ends[0]);
  }));
  EXPECT_EQ(piped.status, 128 + SIGPIPE);
  EXPECT_THAT(piped.err, Not(HasSubstr("error")));
  const Finished full = finish(start("gen --subject toy --count 1000",
                                     [] { dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO); }));
  EXPECT_EQ(full.status, 3);
  EXPECT_THAT(full.err, HasSubstr("cannot write the output: No space left"));
}

TEST_F(Commands, OnlyATerminalGetsProgressAndColour) {
  const auto on_terminal = [&](const char* no_colour) {
    int screen = -1, terminal = -1;
    EXPECT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    const pid_t child = start("run --subject toy --time 300ms --jobs 1", [&] {
      setenv("TERM", "xterm", 1);
      setenv("NO_COLOR", no_colour, 1);
      dup2(terminal, STDOUT_FILENO);
      dup2(terminal, STDERR_FILENO);
    });
    close(terminal);
    std::string shown;
    for (char letter = 0; read(screen, &letter, 1) == 1;) shown += letter;
    close(screen);
    finish(child);
    return shown;
  };
  EXPECT_THAT(on_terminal(""), testing::AllOf(HasSubstr("\033[32m"), HasSubstr("\rtoy, property")));
  EXPECT_THAT(on_terminal("1"), Not(HasSubstr("\033[32m")));
  const Finished piped = cli("run --subject toy --cases 10");
  EXPECT_THAT(piped.out + piped.err, Not(HasSubstr("\033")));
  EXPECT_THAT(piped.out, HasSubstr("Next: "));
}

TEST_F(Commands, ReduceTakesTheFirstFailureOfALongFile) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "case fine\nn = 1\n";
  write("a.toy", text + kFailing + "case later\nn = 13\nn = 999\n");
  EXPECT_EQ(cli("reduce a.toy --fault toy-rare").out, "case bad\nn = 13\nn = 950\n");
}

TEST_F(Commands, ReadingAnEmptyDatabaseLeavesItEmpty) {
  write("cut.db", "");
  EXPECT_THAT(cli("merge cut.db").err, HasSubstr("cut.db is empty"));
  EXPECT_THAT(cli("findings --db cut.db").out, HasSubstr("No findings"));
  EXPECT_TRUE(std::filesystem::is_empty(path("cut.db")));
}

TEST_F(Commands, ATargetsFindingLeadsToItsSettings) {
  const std::string settings =
      "targets.mine.command = ['sh', '-c', 'grep -q safe || test -e mended || exit 7']";
  write("borrowfuzz.toml", settings);
  const std::string id = cli("run --target mine --cases 1 --jobs 1 --reduce-time 1ms --json")
                             .json()["findings"]
                             .at(0)["id"];
  write("a.mir", cli("repro --case " + id).out);
  rename(path("borrowfuzz.toml"), path("other.toml"));
  EXPECT_THAT(cli("repro " + id).err,
              AllOf(HasSubstr("'mine' is not declared"), HasSubstr("--config")));
  EXPECT_THAT(cli("check a.mir --target builtin --target mine --config other.toml").out,
              HasSubstr("--target mine --config other.toml\n"));
  write("mended", "");
  EXPECT_THAT(cli("repro --config other.toml " + id).out, testing::EndsWith(" nightly\n"));
}

TEST_F(Commands, ABugReportHasNoColourEvenFromATerminal) {
  int screen = -1, terminal = -1;
  ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  finish(start("repro --seed 1 --subject toy --fault toy-common --export out", [&] {
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    dup2(terminal, STDOUT_FILENO);
  }));
  close(terminal);
  close(screen);
  EXPECT_THAT(read_text_file(path("out/README.md")),
              AllOf(HasSubstr("orderly: common"), Not(HasSubstr("\033"))));
}

TEST_F(Commands, AReadOnlyFolderIsNamedAndCanStillBeRead) {
  using std::filesystem::perms;
  write("locked/a.toy", kFailing);
  cli("run --subject toy --cases 1 --jobs 1 --db locked/old.db");
  permissions(path("locked"), perms::owner_read | perms::owner_exec);
  const auto unprivileged = [&](const std::string& arguments) {
    return finish(start(arguments, [] {
      // Root obeys permissions once it has given up its capabilities.
      __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
      std::array<__user_cap_data_struct, 2> none{};
      if (syscall(SYS_capset, &header, none.data()) != 0) _exit(99);
    }));
  };
  for (const char* arguments :
       {"run --subject toy --cases 1 --db locked/new",
        "run --subject toy --cases 1 --db locked/old.db",
        "nightly --subject toy --cases 1 --seed 1 --out locked",
        "report --db locked/old.db --out locked/new", "merge locked/old.db --db locked/new",
        "init --config locked/new", "corpus add locked --corpus locked/new",
        "explain locked/a.toy --html locked/new",
        "reduce locked/a.toy --fault toy-rare --out locked/new"}) {
    const Finished refused = unprivileged(arguments);
    EXPECT_EQ(refused.status, 2) << arguments;
    EXPECT_THAT(refused.err, HasSubstr("locked")) << arguments;
  }
  for (const char* arguments :
       {"check locked", "findings --db locked/old.db", "merge locked/old.db"})
    EXPECT_EQ(unprivileged(arguments).status, 0) << arguments;
  permissions(path("locked"), perms::owner_all);
}

TEST_F(Commands, AFullDiskLeavesNoHalfWrittenFile) {
  std::string text = "case long\n";
  for (int i = 0; i < 200; ++i) text += "n = 1\n";
  write("a.toy", text);
  cli("run --subject toy --cases 1 --jobs 1");
  for (const auto& [arguments, file] : {std::pair{"init --config out/a.toml", "a.toml"},
                                        {"report --out out", "index.html"},
                                        {"corpus add a.toy --corpus out", "toy/"}}) {
    create_directory(path("out"));
    const Finished full = finish(start(arguments, [] {
      const rlimit little{500, 500};
      setrlimit(RLIMIT_FSIZE, &little);
    }));
    EXPECT_EQ(full.status, 3) << arguments;
    EXPECT_THAT(full.err, HasSubstr(std::string("cannot write out/") + file));
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path("out")))
      EXPECT_TRUE(entry.is_directory()) << entry.path();
  }
}

}  // namespace
}  // namespace borrowfuzz

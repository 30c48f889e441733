#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "corpus/corpus.h"
#include "harness/campaign/case_seed.h"
#include "harness/campaign/coverage/coverage.h"
#include "harness/subjects/registry.h"
#include "harness/support/scratch_folder.h"
#include "harness/support/text_file.h"
#include "harness/workers/containment.h"
#include "tests/harness/product/product.h"

namespace borrowfuzz {
namespace {

using nlohmann::json;

TEST(RegressionCases, AllPass) {
  const ProgramResult checked = run_borrowfuzz({"check", "corpus/cases"});
  EXPECT_TRUE(checked.ok()) << checked.out << checked.err;
}

TEST(RegressionCases, ALargeOneIsNotHeldToACampaignsLimits) {
  const ScratchFolder folder;
  std::string lets, reborrows;
  for (int i = 2; i < 2000; ++i) {
    lets += fmt::format("let _{}: &mut i32;\n", i);
    reborrows += fmt::format("_{} = &mut (*_{});\n", i, i - 1);
  }
  write_text_file(folder.path() / "large.mir",
                  "fn f(_1: &mut i32) {" + lets + "bb0: {" + reborrows + "return; } }");
  write_text_file(folder.path() / "borrowfuzz.toml", "[nightly]\nregression_cases = ['large.mir']");
  const ProgramResult night =
      run_borrowfuzz({"nightly", "--subject", "pcg", "--engine", "property", "--cases", "1",
                      "--seed", "1", "--case-time", fmt::format("{}ms", 50 * kSlowdown)},
                     folder.path());
  EXPECT_THAT(night.out, testing::HasSubstr("pcg, replay: 1 case"));
  EXPECT_TRUE(night.ok()) << night.out << night.err;
}

TEST(Subjects, EachIsKnownByItsCaseSeeds) {
  for (const Subject* subject : all_subjects())
    EXPECT_EQ(CaseSeed(*subject, 1, 2).subject(), subject) << subject->name;
}

TEST(Subjects, EachGivesTheSameOnOneJobAndOnTwo) {
  const ScratchFolder folder;
  const auto on_jobs = [&](const std::string& jobs) {
    const ProgramResult run = run_borrowfuzz({"run", "--subject", "all", "--cases", "300", "--seed",
                                              "1", "--json", "--jobs", jobs, "--db", jobs},
                                             folder.path());
    EXPECT_LE(run.code, 1) << run.err;
    json summary = json::parse(run.out);
    summary.erase("seconds");
    summary.erase("passes");
    return summary;
  };
  EXPECT_EQ(on_jobs("1"), on_jobs("2"));
}

TEST(CoverageEngine, KeepsACorpusThatPruningShrinksWithoutLosingCoverage) {
  if (!has_coverage_engine()) GTEST_SKIP();
  const ScratchFolder folder;
  const Corpus corpus(folder.path() / "borrowfuzz.corpus");
  const auto coverage_of = [&](size_t cases) {
    const ProgramResult run =
        run_borrowfuzz({"run", "--engine", "coverage", "--seed", "1", "--jobs", "1", "--json",
                        "--cases", std::to_string(cases)},
                       folder.path());
    EXPECT_LE(run.code, 1) << run.err;
    return json::parse(run.out)["passes"].at(0)["coverage"].get<double>();
  };
  const double fuzzed = coverage_of(400);
  EXPECT_GT(fuzzed, 1000) << "the edges of core/ should be counted";
  const size_t kept = corpus.files("pcg").size();

  write_text_file(corpus.folder("pcg") / "notes.txt", "not ours");
  EXPECT_TRUE(run_borrowfuzz({"corpus", "prune"}, folder.path()).ok());
  EXPECT_TRUE(std::filesystem::remove(corpus.folder("pcg") / "notes.txt"));
  const size_t pruned = corpus.files("pcg").size();
  EXPECT_LT(pruned, kept);
  // A run starts by checking its corpus. Edges that grow reused memory depend on the order.
  EXPECT_GT(coverage_of(pruned), 0.95 * fuzzed);
}

TEST(Subjects, EachExplainsSeveralCasesAsOneJsonDocument) {
  const ScratchFolder folder;
  for (const Subject* subject : all_subjects()) {
    const std::string name(subject->name), file = folder.path() / name;
    write_text_file(file, run_borrowfuzz({"gen", "--subject", name, "--count", "3"}).out);
    const json functions = json::parse(
        run_borrowfuzz({"explain", file, "--subject", name, "--json"}).out)["functions"];
    ASSERT_EQ(functions.size(), 3) << name;
    for (const json& function : functions) EXPECT_TRUE(function.contains("name")) << name;
  }
}

}  // namespace
}  // namespace borrowfuzz

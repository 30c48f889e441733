#include <csignal>
#include <fstream>

#include <sys/resource.h>

#include "db/database.h"
#include "harness/campaign/coverage/coverage.h"
#include "tests/harness/cli/cli_fixture.h"

namespace borrowfuzz {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string kRun = "run --subject toy --seed 1 --json ";

std::vector<pid_t> children_of(pid_t parent) {
  const std::string id = std::to_string(parent);
  std::ifstream file("/proc/" + id + "/task/" + id + "/children");
  return {std::istream_iterator<pid_t>(file), {}};
}

bool is_alive(pid_t process) {
  std::string id, name, state;
  return std::ifstream("/proc/" + std::to_string(process) + "/stat") >> id >> name >> state &&
         state != "Z";
}

class Campaigns : public ToyCli {
 protected:
  db::Database database(const std::string& name = "borrowfuzz.db") {
    return {path(name), db::Database::Open::Existing};
  }

  // The one job of a campaign, and its child.
  static std::pair<pid_t, pid_t> workers_of(pid_t supervisor) {
    std::vector<pid_t> jobs, contained;
    wait_until([&] {
      jobs = children_of(supervisor);
      return !jobs.empty() && !(contained = children_of(jobs[0])).empty();
    });
    return {jobs.at(0), contained.at(0)};
  }
};

TEST_F(Campaigns, CountsACleanRunAndStoresIt) {
  const Finished run = cli(kRun + "--cases 1000");
  ASSERT_EQ(run.status, 0) << run.err;
  const json summary = run.json();
  EXPECT_EQ(summary["seed"], "1");
  EXPECT_EQ(summary["cases"], 1000);
  EXPECT_GT(summary["accepted"], 900);
  EXPECT_LT(summary["accepted"], 1000);
  EXPECT_EQ(summary["checks"]["orderly"], summary["statements"]);
  EXPECT_EQ(summary["checks"]["no-hang"], 1000);
  EXPECT_EQ(summary["measures"]["pairs"], 2000);
  EXPECT_GT(summary["features"]["thirteen"], 0);
  EXPECT_EQ(summary["findings"], json::array());
  const db::Run stored = database().runs().at(0);
  EXPECT_EQ(stored.cases, 1000);
  EXPECT_EQ(stored.status, db::RunStatus::Finished);
}

TEST_F(Campaigns, GivesTheSameOnAnyNumberOfJobs) {
  const auto on_jobs = [&](const std::string& jobs) {
    json summary = cli(kRun + "--cases 3000 --fault toy-pair --fault toy-aborts --jobs " + jobs +
                       " --db " + jobs)
                       .json();
    summary.erase("seconds");
    summary.erase("passes");
    return summary;
  };
  const json one = on_jobs("1");
  EXPECT_EQ(one["findings"].size(), 3);
  EXPECT_EQ(one, on_jobs("3"));
}

TEST_F(Campaigns, ShardsAddUpToTheWhole) {
  const json whole = cli(kRun + "--cases 1001").json();
  int cases = 0, statements = 0;
  for (const std::string shard : {"1/3", "2/3", "3/3"}) {
    const json part = cli(kRun + "--cases 1001 --shard " + shard).json();
    cases += part["cases"].get<int>();
    statements += part["statements"].get<int>();
  }
  EXPECT_EQ(whole["cases"], cases);
  EXPECT_EQ(whole["statements"], statements);
}

TEST_F(Campaigns, GenPrintsTheCasesThatRunChecks) {
  const std::string text = cli("gen --subject toy --seed 1 --count 50").out;
  EXPECT_EQ(cli(kRun + "--cases 50").json()["statements"], std::ranges::count(text, '='));
}

TEST_F(Campaigns, ACommonFaultNeitherFloodsNorHides) {
  EXPECT_EQ(cli(kRun + "--cases 50000 --fault toy-pair").status, 1);
  std::map<std::string, db::Finding> by_rule;
  for (const db::Finding& finding : database().findings()) by_rule[finding.key.rule] = finding;
  EXPECT_EQ(by_rule.size(), 2);
  EXPECT_EQ(by_rule["common"].hits, 50000);
  EXPECT_EQ(by_rule["rare"].statements, 2);
  EXPECT_LE(database().cases(by_rule["common"].id).all.size(), 3);
}

TEST_F(Campaigns, ReproducesFromTheFindingAndFromTheSeed) {
  const json summary = cli(kRun + "--time 60s --fault toy-rare --fail-fast").json();
  EXPECT_LT(summary["cases"], 5000);
  const std::string id = summary["findings"].at(0)["id"], seed = summary["findings"][0]["seed"];
  const Finished again = cli("repro " + id);
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.out, HasSubstr("n = 13"));
  EXPECT_THAT(again.out, HasSubstr("why: rare"));
  EXPECT_EQ(cli("repro --no-faults " + id).status, 0);
  EXPECT_EQ(cli("repro --fault toy-rare --seed " + seed).status, 1);
  EXPECT_EQ(cli("repro --seed " + seed).status, 0);
  EXPECT_EQ(cli("repro --case --seed " + seed).out, cli("repro --case --first " + id).out);
}

TEST_F(Campaigns, ATriagedFindingIsNothingNew) {
  const std::string run = kRun + "--cases 500 --fault toy-common --fail-fast";
  const std::string id = cli(run).json()["findings"].at(0)["id"];
  EXPECT_EQ(cli(run).status, 1);
  database().triage(id, {.mark = db::Mark::Known});
  const Finished again = cli(run);
  EXPECT_EQ(again.status, 0);
  EXPECT_EQ(again.json()["cases"], 500);
}

struct Death {
  std::string fault, invariant, rule, shape;
};

class Deaths : public Campaigns, public testing::WithParamInterface<Death> {};

TEST_P(Deaths, AreOneReducedFindingAndTheCampaignGoesOn) {
  const Death& death = GetParam();
  const Finished run =
      cli(kRun + "--cases 300 --jobs 1 --case-time 100ms --case-memory 40 --fault " + death.fault);
  ASSERT_EQ(run.status, 1) << run.err;
  EXPECT_EQ(run.json()["cases"], 300);
  const std::vector<db::Finding> findings = database().findings();
  ASSERT_EQ(findings.size(), 1) << run.out;
  EXPECT_EQ(findings[0].key.invariant, death.invariant);
  EXPECT_EQ(findings[0].key.rule, death.rule);
  EXPECT_EQ(findings[0].key.shape, death.shape);
  EXPECT_EQ(findings[0].statements, 1);
  EXPECT_GT(findings[0].hits, 1);
  EXPECT_EQ(cli("repro " + findings[0].id).status, 1);
}

INSTANTIATE_TEST_SUITE_P(
    All, Deaths,
    testing::Values(Death{"toy-aborts", "no-crash", "SIGABRT", "ToyCase::die_if_planted()"},
                    Death{"toy-throws", "no-crash", "exception", "lost track of"},
                    Death{"toy-recurses", "no-crash", "stack overflow", "descend()"},
                    Death{"toy-exits", "no-crash", "exit"}, Death{"toy-hangs", "no-hang"},
                    Death{"toy-hoards", "memory-limit"}),
    [](const auto& test) { return test.param.fault.substr(4); });

TEST_F(Campaigns, ACaseThatSleepsHangs) {
  write("a.toy", "case a\n");
  const json checked = cli("check a.toy --json --fault toy-sleeps --case-time 10ms").json();
  EXPECT_EQ(checked["functions"].at(0)["violations"].at(0)["invariant"], "no-hang");
}

TEST_F(Campaigns, ACrashOfTheGeneratorIsAFindingToo) {
  const json summary = cli(kRun + "--cases 300 --fault toy-generator").json();
  EXPECT_EQ(summary["cases"], 300);
  const std::string id = summary["findings"].at(0)["id"];
  const Finished again = cli("repro " + id);
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.out, HasSubstr("ToyCase::generate"));
  EXPECT_EQ(cli("repro --json " + id).json()["violations"].at(0)["rule"],
            "SIGABRT while generating");
}

TEST_F(Campaigns, ASignalEndsTheRunWithItsResults) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string file = std::to_string(signal);
    const pid_t supervisor = start(kRun + "--time 1h --fault toy-rare --db " + file);
    wait_for_log("found");
    kill(supervisor, signal);
    const Finished run = finish(supervisor);
    EXPECT_EQ(run.status, 1);
    EXPECT_EQ(run.json()["cases"], database(file).runs().at(0).cases);
    EXPECT_EQ(database(file).runs().at(0).status, db::RunStatus::Stopped);
  }
}

TEST_F(Campaigns, AKilledSupervisorLeavesItsFindingsAndNoWorker) {
  const pid_t supervisor = start(kRun + "--time 1h --jobs 1 --fault toy-rare");
  wait_for_log("found");
  const std::pair<pid_t, pid_t> workers = workers_of(supervisor);
  kill(supervisor, SIGKILL);
  finish(supervisor);
  wait_until([&] { return !is_alive(workers.first) && !is_alive(workers.second); });
  EXPECT_EQ(database().findings().size(), 1);
  EXPECT_EQ(database().runs().at(0).status, db::RunStatus::Interrupted);
}

TEST_F(Campaigns, AKilledWorkerIsReplacedUntilItIsLostWork) {
  const pid_t supervisor = start(kRun + "--time 1h --jobs 1");
  pid_t killed = 0;
  for (int kills = 0; kills < 4; ++kills) {
    wait_until([&] { return !is_alive(killed); });
    const auto [job, contained] = workers_of(supervisor);
    kill(kills % 2 == 0 ? job : contained, SIGKILL);
    killed = job;
  }
  const Finished run = finish(supervisor);
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.json()["findings"], json::array());
  EXPECT_EQ(database().runs().at(0).lost.size(), 1);
}

TEST_F(Campaigns, AFullDiskIsTheHarnessFailingAndLosesNothing) {
  ASSERT_EQ(cli(kRun + "--cases 10 --fault toy-common").status, 1);
  const Finished run = finish(start(kRun + "--cases 1000 --fault toy-rare", [] {
    const rlimit small{8192, 8192};
    setrlimit(RLIMIT_FSIZE, &small);
  }));
  EXPECT_EQ(run.status, 3) << run.err;
  EXPECT_EQ(database().findings().size(), 1);
}

TEST_F(Campaigns, ScoreTellsFoundFromMissed) {
  const Finished scored =
      cli("faults --score --json --cases 2000 --fault toy-rare --fault toy-deep");
  EXPECT_EQ(scored.status, 1);
  const json faults = scored.json()["faults"];
  EXPECT_EQ(faults.at(0)["found"], false);
  EXPECT_EQ(faults.at(1)["invariant"], "orderly");
  EXPECT_EQ(faults[1]["statements"], 2);
  EXPECT_EQ(faults[1]["reproduced"], true);
}

TEST_F(Campaigns, TheCoverageEngineFollowsFeedbackAndKeepsItsCorpus) {
  const std::string run = kRun + "--engine coverage --jobs 1 --fail-fast --fault toy-deep ";
  if (!has_coverage_engine()) {
    EXPECT_THAT(cli(run).err, HasSubstr("needs libFuzzer"));
    return;
  }
  // By chance alone, one case in 10^8 fails.
  const Finished first = cli(run + "--cases 300000");
  ASSERT_EQ(first.status, 1) << first.err;
  EXPECT_EQ(first.json()["findings"].at(0)["statements"], 8);
  EXPECT_GE(first.json()["passes"][0]["coverage"], 8);
  EXPECT_EQ(cli(run + "--cases 30").status, 1);
}

TEST_F(Campaigns, TheCoverageEngineGoesOnAfterCrashes) {
  if (!has_coverage_engine()) GTEST_SKIP();
  const json summary = cli(kRun + "--engine coverage --cases 2000 --fault toy-aborts").json();
  EXPECT_EQ(summary["cases"], 2000);
  ASSERT_EQ(summary["findings"].size(), 1);
  EXPECT_EQ(summary["findings"][0]["statements"], 1);
}

TEST_F(Campaigns, ATargetGetsNoFullBatchOnceTheTimeIsUp) {
  // Each case takes longer than the whole budget, and a full batch has eight.
  write("borrowfuzz.toml", "targets.slow.command = ['sh', '-c', 'grep -q safe || sleep 1']");
  const json summary = cli("run --target slow --time 1ms --jobs 1 --seed 1 --json").json();
  EXPECT_THAT(summary["cases"].get<int>(), testing::AllOf(testing::Ge(1), testing::Lt(8)));
}

}  // namespace
}  // namespace borrowfuzz

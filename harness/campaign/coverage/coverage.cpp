#include "harness/campaign/coverage/coverage.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/support/input_error.h"
#include "harness/campaign/coverage/engine.h"
#include "harness/subjects/registry.h"
#include "harness/support/log.h"
#include "harness/workers/process.h"

namespace borrowfuzz {
namespace {

std::string instrumented_program() {
  return std::filesystem::read_symlink("/proc/self/exe").string() + "-coverage";
}

bool has_instrumented_program() { return access(instrumented_program().c_str(), X_OK) == 0; }

void work_here(const Assignment& assignment) {
  plant_faults(assignment.setup.faults);
  const Judge judge{&subject_named(assignment.subject)};
  if (assignment.prunes) return prune_here(judge, assignment);
  const Shared<CaseQueue> queue(assignment.queue_descriptor);
  const Shared<JobState> state(assignment.state_descriptor);
  if constexpr (kHasLibFuzzer) fuzz_here(judge, assignment, *queue, *state);
}

}  // namespace

bool has_coverage_engine() { return kHasLibFuzzer; }

void require_coverage_engine() {
  if (!kHasLibFuzzer) {
    throw InputError(
        "the coverage engine needs libFuzzer, which this build lacks: build with clang 16 or later "
        "and its runtime (on Debian 12, clang-19 and libclang-rt-19-dev)");
  }
  if (!has_instrumented_program()) {
    log::warn(fmt::format(
        "{} is missing, so the coverage engine sees no code coverage; `./x build` makes it",
        instrumented_program()));
  }
}

void run_coverage_job(const Assignment& assignment) {
  if (!has_instrumented_program()) return work_here(assignment);
  // An argument would be too short for a long list of triaged findings.
  const std::string bytes = encode(assignment);
  const SharedBytes parcel(bytes.size());
  bytes.copy(static_cast<char*>(parcel.data()), bytes.size());
  for (const int descriptor : {parcel.descriptor(), assignment.queue_descriptor,
                               assignment.state_descriptor, assignment.channel_descriptor})
    fcntl(descriptor, F_SETFD, 0);
  const std::string program = instrumented_program();
  execl(program.c_str(), program.c_str(), std::to_string(parcel.descriptor()).c_str(),
        std::to_string(bytes.size()).c_str(), nullptr);
  require(false, program.c_str());
}

int coverage_program(int argc, char** argv) {
  if (argc != 3) {
    log::error("this program is a part of borrowfuzz: use `borrowfuzz run --engine coverage`");
    return 2;
  }
  catch_stop_signals();
  const size_t size = parse_number(argv[2]);
  const SharedBytes parcel(size, static_cast<int>(parse_number(argv[1])));
  const auto assignment = decode<Assignment>({static_cast<const char*>(parcel.data()), size});
  Channel{assignment.channel_descriptor}.serve([&] { work_here(assignment); });
}

size_t prune_corpus(const Corpus& corpus, const Subject& subject, const CaseLimits& limits) {
  require_coverage_engine();
  // Feedback alone would throw away cases that were kept for the code that they reach.
  if (!has_instrumented_program()) return 0;
  size_t removed = 0;
  const auto work = [&](Channel channel) {
    run_coverage_job({.subject = std::string(subject.name),
                      .setup = to_setup({.limits = limits}),
                      .corpus = corpus.root(),
                      .prunes = true,
                      .channel_descriptor = channel.descriptor});
  };
  const auto remove = [&](std::string_view file) {
    removed += std::filesystem::remove(file) ? 1 : 0;
  };
  const auto ended = [](bool finished) {
    if (!finished && !stop_requested()) throw HarnessFailure("the job that prunes was killed");
  };
  Pool pool;
  pool.start({work, remove, ended});
  while (pool.running() != 0 && !stop_requested()) pool.wait(Seconds(0.1));
  return removed;
}

}  // namespace borrowfuzz

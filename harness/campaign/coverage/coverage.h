#pragma once

#include "corpus/corpus.h"
#include "harness/campaign/messages.h"

// The coverage engine. Counting edges would slow the property engine, so core/ is compiled a second
// time, with counters, into the program borrowfuzz-coverage, which a job becomes. Without that
// program the engine still runs, guided by Outcome::feedback alone.
namespace borrowfuzz {

// False in a build without libFuzzer.
bool has_coverage_engine();
// Throws an InputError that says what such a build needs.
void require_coverage_engine();

// A job's work: fuzzes until the queue is empty or closed.
void run_coverage_job(const Assignment& assignment);

// Removes the cases that reach nothing that smaller ones do not, and returns how many.
size_t prune_corpus(const Corpus& corpus, const Subject& subject, const CaseLimits& limits);

// main() of borrowfuzz-coverage.
int coverage_program(int argc, char** argv);

}  // namespace borrowfuzz

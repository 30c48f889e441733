#include <chrono>
#include <memory>
#include <set>
#include <string>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "core/mir/text.h"
#include "core/mir/type_check.h"
#include "core/polonius/borrow_checker.h"
#include "generators/mir/arbitrary.h"
#include "generators/mir/editing/rewrite.h"
#include "generators/mir/features.h"
#include "generators/mir/mutate.h"
#include "generators/mir/simplify.h"
#include "generators/reducer.h"

namespace borrowfuzz::generators {
namespace {

constexpr std::chrono::hours kNoLimit{1};

struct ProgramCase {
  mir::Program program;

  auto clone() const { return std::make_unique<ProgramCase>(*this); }
  std::string text() const { return mir::print(program); }
  size_t simplification_count() const { return generators::simplification_count(program); }
  bool simplify(size_t index) { return simplify_program(program, index); }
};

bool is_valid(const mir::Program& program) {
  if (mir::type_check(program)) return false;
  const std::string text = mir::print(program);
  return mir::print(mir::parse(text).at(0)) == text;
}

template <typename Property>
rc::detail::TestResult check_property(int runs, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = runs;
  rc::detail::TestListenerAdapter silent;
  return rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters, silent);
}

template <typename Property>
void expect_property(int runs, Property property) {
  const rc::detail::TestResult result = check_property(runs, property);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << rc::toString(result);
}

TEST(Simplify, EachLeavesAValidProgram) {
  expect_property(40, [] {
    const mir::Program program = *arbitrary_program(Aim::NearMiss);
    const size_t count = simplification_count(program);
    for (size_t index = count % 11; index < count; index += 11) {
      mir::Program simpler = program;
      if (simplify_program(simpler, index)) RC_ASSERT(is_valid(simpler));
    }
  });
}

TEST(Simplify, AnyChainEnds) {
  expect_property(15, [] {
    mir::Program program = *arbitrary_program(Aim::NearMiss);
    std::set<std::string> seen;
    // The mildest first, which makes for the longest chains.
    for (size_t index = simplification_count(program); index-- > 0 && seen.size() < 40;) {
      mir::Program simpler = program;
      if (!simplify_program(simpler, index)) continue;
      RC_ASSERT(seen.insert(mir::print(simpler)).second);
      program = simpler;
      index = std::min(index + 1, simplification_count(program));
    }
  });
}

TEST(Simplify, IsTheSameForAProgramAndItsParsedText) {
  expect_property(20, [] {
    mir::Program program = *arbitrary_program(Aim::Accepted);
    const mir::Program parsed = mir::parse(mir::print(program)).at(0);
    const size_t count = simplification_count(program);
    RC_ASSERT(simplification_count(parsed) == count);
    for (size_t index = count % 17; index < count; index += 17) {
      mir::Program first = program, second = parsed;
      const bool applies = simplify_program(first, index);
      RC_ASSERT(simplify_program(second, index) == applies);
      if (applies) RC_ASSERT(first.body.statement_count() == second.body.statement_count());
    }
  });
}

TEST(Simplify, ARejectionReducesToAFewStatements) {
  polonius::BorrowChecker checker;
  int reduced = 0;
  for (uint64_t seed = 0; reduced < 12; ++seed) {
    Choices choices(seed);
    ProgramCase large;
    generate_program(choices, Aim::NearMiss, 100, large.program);
    if (checker.check(large.program)) continue;
    const polonius::ErrorKind kind = checker.error().kind;
    const auto fails_alike = [&](ProgramCase& candidate) {
      return !checker.check(candidate.program) && checker.error().kind == kind;
    };
    const auto smallest = reduce(large, fails_alike, kNoLimit).smallest;
    EXPECT_TRUE(fails_alike(*smallest));
    EXPECT_LE(smallest->program.body.statement_count(), 6U) << smallest->text();
    ++reduced;
  }
}

TEST(Simplify, KeepsAnUnusedLocalThatTheFailureNeeds) {
  const ProgramCase start{mir::parse(R"(
      fn f(_1: i32) -> i32 {
        let _2: Box<bool>;
        bb0: { _0 = copy _1; _1 = copy _0; _0 = copy _1; return; }
      })")
                              .at(0)};
  const auto has_box = [](ProgramCase& candidate) {
    return candidate.text().find("Box") != std::string::npos;
  };
  const auto smallest = reduce(start, has_box, kNoLimit).smallest;
  EXPECT_TRUE(has_box(*smallest));
  EXPECT_EQ(smallest->program.body.statement_count(), 0U);
}

TEST(Simplify, ReducesAFunctionTooLargeForTheTracker) {
  Choices choices(1);
  ProgramCase large;
  generate_large_program(choices, 600, large.program);
  polonius::BorrowChecker checker;
  const auto lends_in_a_loop = [&](ProgramCase& candidate) {
    return checker.check(candidate.program) && checker.cfg().has_loop() && !checker.loans().empty();
  };
  ASSERT_TRUE(lends_in_a_loop(large));
  EXPECT_EQ(reduce(large, lends_in_a_loop, kNoLimit).smallest->program.body.statement_count(), 1U);
}

TEST(Simplify, ShrinksACounterexampleForRapidCheck) {
  uint32_t last_failing_size = 0;
  const auto result = check_property(100, [&] {
    const mir::Program program = *rc::gen::resize(100, arbitrary_program(Aim::Accepted));
    if (mir::print(program).find("= &mut") == std::string::npos) return true;
    last_failing_size = program.body.statement_count();
    return false;
  });
  EXPECT_TRUE(result.is<rc::detail::FailureResult>());
  EXPECT_EQ(last_failing_size, 1U);
}

TEST(Mutate, EachLeavesAValidProgram) {
  expect_property(60, [] {
    mir::Program program = *arbitrary_program(Aim::NearMiss);
    Choices choices(*rc::gen::arbitrary<uint64_t>());
    for (int round = 0; round < 6; ++round) {
      mutate_program(choices, Aim::NearMiss, program);
      RC_ASSERT(is_valid(program));
    }
  });
}

TEST(Mutate, GrowsAnEmptyFunctionIntoEveryShapeAndKeepsItAccepted) {
  const mir::Program empty = mir::parse("fn f() { bb0: { _0 = const (); return; } }").at(0);
  polonius::BorrowChecker checker;
  uint64_t features = 0;
  int accepted = 0, total = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Choices choices(seed);
    mir::Program program = empty;
    for (int round = 0; round < 40; ++round, ++total) {
      mutate_program(choices, Aim::Accepted, program);
      ASSERT_FALSE(mir::type_check(program)) << mir::print(program);
      accepted += checker.check(program);
      features |= measure_features(program, checker.cfg());
    }
  }
  EXPECT_GE(accepted, total * 90 / 100);
  for (size_t i = 0; i < kFeatureNames.size(); ++i) {
    EXPECT_TRUE((features >> i) & 1) << kFeatureNames[i];
  }
}

TEST(Rewrite, AStorageStatementDoesNotKeepAnImplResult) {
  mir::Program program = mir::parse(R"(
    fn f(_1: i32) -> impl Sized + use<> {
      let _0: i32;
      bb0: { StorageLive(_0); _0 = copy _1; unreachable; }
    })")[0];
  program.body.blocks[0].statements.pop_back();
  rewrite(program);
  EXPECT_FALSE(mir::type_check(program));
}

}  // namespace
}  // namespace borrowfuzz::generators

#include "core/mir/function_pointers.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/mir/text.h"
#include "core/support/input_error.h"

namespace borrowfuzz::mir {
namespace {

using testing::ElementsAre;

TEST(FunctionPointers, PrintAsTheyWereRead) {
  constexpr std::string_view kText =
      R"(fn f<'a>(_1: for<'x0> fn(&'x0 i32, &'a i32) -> &'x0 i32, _2: &'a i32) -> impl Sized + 'a + use<'a> {
    let _0: &'a i32;
    let _3: fn(&'? i32, &'? i32) -> &'static i32;
    bb0: {
        _3 = cast(copy _1) -> bb1;
    }
    bb1: {
        _0 = copy _3(copy _2, copy _2) -> bb2;
    }
    bb2: {
        return;
    }
}
)";
  EXPECT_EQ(print(parse(kText)[0]), kText);
}

TEST(FunctionPointers, BoundRegionsAreShapeAndTheRestArePositions) {
  const Program program = parse(
      "fn f<'a>(_1: fn(&i32) -> &i32, _2: for<'q> fn(&'q i32) -> &'q i32,"
      "         _3: fn(&'a i32) -> &'a i32) { bb0: { return; } }")[0];
  const std::vector<Local>& locals = program.body.locals;
  EXPECT_EQ(locals[1].type, locals[2].type);
  EXPECT_THAT(program.types.positions(locals[3].type.id),
              ElementsAre(Position{Variance::Contravariant}, Position{Variance::Covariant}));
}

Signature cast(const std::string& from, const std::string& to) {
  return parse("fn f(_1: bool) { let _2: " + from + "; let _3: " + to +
               "; bb0: { _3 = cast(copy _2) -> bb0; } }")[0]
      .callees[0];
}

TEST(FunctionPointers, ACastCarriesTheBoundsOfSubtyping) {
  EXPECT_THAT(cast("fn(&i32) -> &i32", "fn(&'? i32) -> &'? i32").generics.bounds,
              ElementsAre(Bound{.longer = 1, .shorter = 2}));
  EXPECT_THAT(cast("fn(&i32) -> &'? i32", "fn(&i32) -> &i32").generics.bounds,
              ElementsAre(Bound{.longer = 1, .shorter = kStaticRegion}));
  EXPECT_THROW(cast("fn(&'? i32)", "fn(&i32)"), InputError);
  EXPECT_THROW(cast("fn(&i32)", "fn(&bool)"), InputError);
  EXPECT_THROW(cast("fn(&&i32)", "fn(&'? &'? i32)"), InputError);
}

}  // namespace
}  // namespace borrowfuzz::mir

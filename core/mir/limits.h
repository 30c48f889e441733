#pragma once

// What a .mir file may hold. The limits keep recursion shallow and memory under 2 GB.

#include <cstddef>

namespace borrowfuzz::mir {

inline constexpr size_t kMaxFileBytes = size_t{64} << 20;
inline constexpr size_t kMaxItemsInFile = 500'000;
inline constexpr size_t kMaxStatementsInFile = 4'000'000;    // with `let`s and terminators
inline constexpr size_t kMaxStatementsInFunction = 200'000;  // likewise
inline constexpr size_t kMaxTokensInFunction = 4'000'000;
inline constexpr size_t kMaxNameLength = 256;
inline constexpr size_t kMaxNesting = 64;           // of brackets, types and projections
inline constexpr size_t kMaxTypeSize = 512;         // see Type::size
inline constexpr size_t kMaxRegionsInType = 128;    // positions
inline constexpr size_t kMaxRegionsInPointer = 24;  // bound or not
inline constexpr size_t kMaxGenerics = 60;          // lifetimes of an item; likewise its types
inline constexpr size_t kMaxListLength = 1024;      // fields, variants, parameters, bounds
inline constexpr size_t kMaxTypesInFunction = 256;  // declared types that one function uses
inline constexpr size_t kMaxDepthOfValue = 256;     // values that lie directly inside each other

}  // namespace borrowfuzz::mir

#pragma once

#include <cstdint>
#include <string_view>

#include "core/support/token_stream.h"

namespace borrowfuzz::address {

enum class Token : uint8_t { End, Word, Temp, Label, Symbol, Aggregate, Integer, Float, String };

// The tokens of QBE's language, one at a time. Punctuation and a line's end are words too.
class Lexer : public TokenStream<Lexer, Token> {
 public:
  explicit Lexer(std::string_view text) : TokenStream(text) { take(); }

  // Returns the current token's text and moves to the next.
  std::string_view take();
  uint64_t take_integer();

  void expect(std::string_view word);
  std::string_view expect(Token kind, std::string_view description);

  // While this is set, line ends are white space, as they are everywhere but in a function's body.
  void ignore_lines(bool ignore);

 private:
  void scan();

  bool ignore_lines_ = true;
};

}  // namespace borrowfuzz::address

#pragma once

#include <cstdint>
#include <string_view>

#include "core/support/token_stream.h"

namespace borrowfuzz::closing {

inline constexpr std::string_view kScriptMarker = "//# script ";

// End comes at the end of the file, and at a script marker, which is then its text.
enum class Token : uint8_t { End, Name, Integer, Float, String, Symbol };

// Swift's tokens, one at a time. To look ahead, copy it.
class Lexer : public TokenStream<Lexer, Token> {
 public:
  explicit Lexer(std::string_view text) : TokenStream(text) { take(); }

  // Returns the current token's text and moves to the next.
  std::string_view take();
  void expect(std::string_view word);
  // Not a keyword.
  std::string_view expect_name(std::string_view description);

  [[noreturn]] void unsupported(std::string_view construct) const;

 private:
  void skip_space_and_comments();
  void scan_number();

  uint32_t previous_line_ = 1;
};

}  // namespace borrowfuzz::closing

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/support/scanner.h"

namespace borrowfuzz {

// A lexer's current token, and what a parser asks of it. `Lexer` derives from this, and its take()
// returns the current token's text and moves to the next.
template <typename Lexer, typename Token>
class TokenStream {
 public:
  Token kind() const { return kind_; }
  std::string_view text() const { return text_; }
  uint32_t line() const { return line_; }

  bool accept(std::string_view word) {
    if (text_ != word) return false;
    static_cast<Lexer*>(this)->take();
    return true;
  }

  [[noreturn]] void expected(std::string_view description) const {
    throw InputError(line_,
                     "expected " + std::string(description) + ", found " + Scanner::quoted(text_));
  }

 private:
  friend Lexer;

  explicit TokenStream(std::string_view text) : scanner_(text) {}

  void found(Token kind, std::string_view text) { kind_ = kind, text_ = text; }

  Scanner scanner_;
  Token kind_ = Token::End;
  std::string_view text_;
  uint32_t line_ = 1;
};

}  // namespace borrowfuzz

#include "core/address/lexer.h"

#include <charconv>

#include <absl/strings/numbers.h>
#include <fmt/core.h>

namespace borrowfuzz::address {
namespace {

bool is_name_part(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '$'; }
bool is_float_part(char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '+'; }

}  // namespace

void Lexer::scan() {
  scanner_.take_while([](char c) { return c != '\n' && absl::ascii_isspace(c); });
  if (scanner_.peek() == '#') scanner_.take_while([](char c) { return c != '\n'; });
  // The end of the file is reported on the last line that has something.
  if (!scanner_.rest().empty()) line_ = scanner_.line();

  const char first = scanner_.peek();
  const char second = scanner_.peek(1);
  if (scanner_.rest().empty()) {
    found(Token::End, {});
  } else if (first == '$' && second == '"') {
    found(Token::Symbol, scanner_.take_string(1));
  } else if (const size_t sigil = std::string_view("%@$:").find(first);
             sigil != std::string_view::npos) {
    constexpr Token kKinds[] = {Token::Temp, Token::Label, Token::Symbol, Token::Aggregate};
    found(kKinds[sigil], scanner_.take_while(is_name_part, 1));
    if (text_.size() == 1) throw InputError(line_, fmt::format("a name must follow '{}'", first));
  } else if (first == '"') {
    found(Token::String, scanner_.take_string());
  } else if ((first == 's' || first == 'd') && second == '_') {
    found(Token::Float, scanner_.take_while(is_float_part, 2));
    if (double ignored = 0; !absl::SimpleAtod(std::string(text_.substr(2)), &ignored))
      throw InputError(line_, Scanner::quoted(text_) + " is not a floating-point number");
  } else if (absl::ascii_isdigit(first) || (first == '-' && absl::ascii_isdigit(second))) {
    found(Token::Integer, scanner_.take_while(is_name_part, 1));
  } else if (is_name_part(first)) {
    const auto is_word_part = [](char c) { return c != '$' && is_name_part(c); };
    found(Token::Word, scanner_.take_while(is_word_part));
  } else if (std::string_view("\n,(){}=+").find(first) != std::string_view::npos) {
    found(Token::Word, scanner_.take(1));
  } else {
    scanner_.refuse_character();
  }
}

std::string_view Lexer::take() {
  const std::string_view taken = text_;
  do scan();
  while (ignore_lines_ && text_ == "\n");
  return taken;
}

uint64_t Lexer::take_integer() {
  if (kind_ != Token::Integer) expected("a number");
  const bool negative = text_.front() == '-';
  const char* const end = text_.data() + text_.size();
  uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(text_.data() + (negative ? 1 : 0), end, magnitude);
  if (error != std::errc() || stop != end)
    throw InputError(line_, Scanner::quoted(text_) + " is not a decimal number of 64 bits");
  take();
  return negative ? 0 - magnitude : magnitude;
}

void Lexer::expect(std::string_view word) {
  if (!accept(word)) expected(Scanner::quoted(word));
}

std::string_view Lexer::expect(Token kind, std::string_view description) {
  if (kind_ != kind) expected(description);
  return take();
}

void Lexer::ignore_lines(bool ignore) {
  ignore_lines_ = ignore;
  if (ignore) accept("\n");
}

}  // namespace borrowfuzz::address

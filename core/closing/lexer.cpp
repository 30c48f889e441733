#include "core/closing/lexer.h"

#include <fmt/core.h>

namespace borrowfuzz::closing {
namespace {

constexpr std::string_view kKeywords[] = {"app", "else", "false", "foreach",
                                          "if",  "in",   "true",  "type"};
constexpr std::string_view kPairs[] = {"==", "!=", "<=", ">=", "&&", "||", "%/", "%%", "<<"};

bool is_name_part(char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool is_in_line(char c) { return c != '\n'; }

}  // namespace

void Lexer::skip_space_and_comments() {
  for (;;) {
    scanner_.take_while(absl::ascii_isspace);
    const std::string_view rest = scanner_.rest();
    if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos)
        throw InputError(scanner_.line(), "this comment has no end");
      scanner_.take(end + 2);
    } else if (rest.starts_with('#') ||
               (rest.starts_with("//") && !rest.starts_with(kScriptMarker))) {
      scanner_.take_while(is_in_line);
    } else {
      return;
    }
  }
}

void Lexer::scan_number() {
  size_t length = 0;
  const auto pass_digits = [&] {
    while (absl::ascii_isdigit(scanner_.peek(length))) ++length;
  };
  pass_digits();
  const size_t whole = length;
  if (scanner_.peek(length) == '.') ++length, pass_digits();
  if (absl::ascii_tolower(scanner_.peek(length)) == 'e') {
    const size_t sign =
        scanner_.peek(length + 1) == '-' || scanner_.peek(length + 1) == '+' ? 1 : 0;
    if (absl::ascii_isdigit(scanner_.peek(length + 1 + sign))) length += 1 + sign, pass_digits();
  }
  found(length == whole ? Token::Integer : Token::Float, scanner_.take(length));
}

std::string_view Lexer::take() {
  const std::string_view taken = text_;
  previous_line_ = scanner_.line();
  skip_space_and_comments();
  const std::string_view rest = scanner_.rest();
  line_ = rest.empty() ? previous_line_ : scanner_.line();

  const char first = scanner_.peek();
  if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(scanner_.peek(1)))) {
    scan_number();
  } else if (is_name_part(first)) {
    found(Token::Name, scanner_.take_while(is_name_part));
  } else if (first == '"') {
    found(Token::String, scanner_.take_string());
  } else if (rest.empty() || rest.starts_with(kScriptMarker)) {
    found(Token::End, scanner_.take_while(is_in_line));
  } else if (std::string_view("()[]{}<>,;:=+-*/!@.%&|").find(first) != std::string_view::npos) {
    const bool is_pair = std::ranges::find(kPairs, rest.substr(0, 2)) != std::end(kPairs);
    found(Token::Symbol, scanner_.take(is_pair ? 2 : 1));
  } else {
    scanner_.refuse_character();
  }
  return taken;
}

void Lexer::expect(std::string_view word) {
  if (accept(word)) return;
  if (text_ == ".") unsupported("a structure's member");
  if (text_ == "<<") unsupported("appending with '<<'");
  // A missing semicolon belongs to the line that lacks it.
  throw InputError(word == ";" ? previous_line_ : line_,
                   fmt::format("expected '{}', found {}", word, Scanner::quoted(text_)));
}

std::string_view Lexer::expect_name(std::string_view description) {
  if (kind_ != Token::Name || std::ranges::find(kKeywords, text_) != std::end(kKeywords))
    expected(description);
  return take();
}

void Lexer::unsupported(std::string_view construct) const {
  throw InputError(line_, fmt::format("{} is not supported", construct));
}

}  // namespace borrowfuzz::closing

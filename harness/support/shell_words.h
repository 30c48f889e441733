#pragma once

#include <string>
#include <string_view>

namespace borrowfuzz {

// The word as a shell must be given it.
std::string shell_quoted(std::string_view word);

}  // namespace borrowfuzz

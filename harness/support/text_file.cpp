#include "harness/support/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace borrowfuzz {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string read_text(const std::filesystem::path& path, size_t max_bytes) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError(std::strerror(errno));
  const InputError too_large(fmt::format("larger than the limit of {} MB", max_bytes >> 20));

  std::string text;
  std::error_code no_size;  // a pipe has none
  if (const size_t size = std::filesystem::file_size(path, no_size); !no_size) {
    if (size > max_bytes) throw InputError(too_large);
    text.reserve(size);
  }
  std::array<char, 1 << 16> buffer;
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    if (text.size() + count > max_bytes) throw InputError(too_large);
    text.append(buffer.data(), count);
    if (const size_t nul = text.find('\0', text.size() - count); nul != std::string::npos) {
      throw InputError(1 + std::ranges::count(std::string_view(text).substr(0, nul), '\n'),
                       "not UTF-8 text: the file is binary, or UTF-16");
    }
  }
  if (std::ferror(file.get()) != 0) throw InputError(std::strerror(errno));
  return text;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, size_t max_bytes) {
  try {
    std::string text = read_text(path, max_bytes);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (text.find('\r') != std::string::npos)
      absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
    return text;
  } catch (const InputError& error) {
    throw error.in_file(path.string());
  }
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!file) throw InputError(std::strerror(errno)).in_file(path.string());
  file << text;
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace borrowfuzz

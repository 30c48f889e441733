#include "harness/support/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace borrowfuzz {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A crate's facts are thousands of small files, and a stream would double the system calls.
std::string read_text(const std::filesystem::path& path, size_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw InputError(std::strerror(errno));
  const absl::Cleanup closer = [&] { close(file); };
  const auto require_within_limit = [&](size_t bytes) {
    if (bytes > max_bytes)
      throw InputError(fmt::format("larger than the limit of {} MB", max_bytes >> 20));
  };

  struct stat status{};
  const size_t size = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  require_within_limit(size);
  std::string text;
  text.reserve(size);
  std::array<char, 1 << 16> buffer;
  while (size == 0 || text.size() != size) {  // a pipe has no size
    const ssize_t count = TEMP_FAILURE_RETRY(read(file, buffer.data(), buffer.size()));
    if (count < 0) throw InputError(std::strerror(errno));
    if (count == 0) break;
    require_within_limit(text.size() + count);
    text.append(buffer.data(), count);
    if (const size_t nul = text.find('\0', text.size() - count); nul != std::string::npos) {
      throw InputError(1 + std::ranges::count(std::string_view(text).substr(0, nul), '\n'),
                       "not UTF-8 text: the file is binary, or UTF-16");
    }
  }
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

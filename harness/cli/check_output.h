#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/cli/rust_findings.h"

// What `check` prints.
namespace borrowfuzz::cli {

// A function of a file, with what all subjects and targets said of it.
struct CheckedFunction {
  std::string file, name;
  std::optional<Outcome> outcome;
  // For Rust code:
  uint32_t line = 0;
  std::string detail;     // of why it is unsupported
  bool is_quiet = false;  // one of a package's many, and so shown only if something is amiss

  std::string failed_on;  // the first target that gave a violation

  bool fails() const { return !outcome->violations.empty() || !outcome->unmet.empty(); }
};

void print_as_json(std::span<const CheckedFunction> checked,
                   std::span<const RustFindings::Stored> stored);
void print_as_text(std::span<const CheckedFunction> checked,
                   std::span<const RustFindings::Stored> stored);

}  // namespace borrowfuzz::cli

#pragma once

#include <memory>
#include <string>

#include "harness/settings/target_settings.h"
#include "harness/targets/rustc/compiler.h"
#include "harness/targets/target.h"

namespace borrowfuzz::rustc {

// Throws InputError unless the compiler runs, and tells a safe function from an unsafe one.
std::unique_ptr<Target> open_rustc(const std::string& path, Checker checker,
                                   const RustcSettings& settings);

}  // namespace borrowfuzz::rustc

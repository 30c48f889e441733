#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "harness/settings/target_settings.h"
#include "harness/targets/target.h"

namespace borrowfuzz {

// A command from borrowfuzz.toml, run in `folder` once for each case. Throws InputError unless it
// accepts a trivial function.
std::unique_ptr<Target> open_command(const std::string& name, const CommandSettings& settings,
                                     const std::filesystem::path& folder);

}  // namespace borrowfuzz

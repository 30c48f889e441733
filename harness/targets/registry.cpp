#include <array>
#include <utility>

#include "core/support/suggest.h"
#include "harness/settings/settings.h"
#include "harness/targets/command_target.h"
#include "harness/targets/rustc/rustc_target.h"
#include "harness/targets/target.h"

namespace borrowfuzz {

std::unique_ptr<Target> open_target(std::string_view name, const TargetOptions& options) {
  constexpr std::array<std::pair<std::string_view, rustc::Checker>, 3> kCheckers = {
      {{"rustc-nll", rustc::Checker::Nll},
       {"rustc-next", rustc::Checker::Next},
       {"rustc-legacy", rustc::Checker::Legacy}}};
  const Settings settings = load_settings(options.settings);
  for (const auto& [own_name, checker] : kCheckers) {
    if (own_name == name) return rustc::open_rustc(options.rustc, checker, settings.rustc);
  }
  const auto declared = settings.targets.find(name);
  if (declared == settings.targets.end())
    throw unknown_name("target", name, settings.target_names());
  return open_command(declared->first, declared->second, settings.folder);
}

}  // namespace borrowfuzz

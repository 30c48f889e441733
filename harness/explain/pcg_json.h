#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/explain/pcg_trace.h"

namespace borrowfuzz::pcg {

// A step as `explain --json` prints it, and as the page's template starts from it.
nlohmann::json to_json(TraceStep step);

}  // namespace borrowfuzz::pcg

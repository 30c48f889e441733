#pragma once

#include "harness/targets/bug_report.h"
#include "harness/targets/target.h"

namespace borrowfuzz {

// A target that answers for .mir functions, and explains a failure by its bug report.
class FunctionTarget : public Target {
 public:
  bool takes(const Subject& subject) const final { return subject.extension == ".mir"; }

  std::string explain(Case& tested, const Violation& violation) final {
    return to_text(report(tested, violation));
  }

  void export_report(Case& tested, const Violation& violation,
                     const std::filesystem::path& folder) final {
    write_bug_report(report(tested, violation), folder);
  }

 private:
  virtual BugReport report(Case& tested, const Violation& violation) = 0;
};

}  // namespace borrowfuzz

#include "core/polonius/joined_subsets.h"

namespace borrowfuzz::polonius {

void JoinedSubsets::find_longer(OriginId first, OriginId end, Marks& marks) {
  marks.assign(first_link_.size(), 0);
  const auto reach = [&](OriginId origin) {
    if (marks[origin] == 0) pending_.push_back(origin);
    marks[origin] = 1;
  };
  for (OriginId origin = first; origin < end; ++origin) reach(origin);
  while (!pending_.empty()) {
    uint32_t link = first_link_[pending_.back()];
    pending_.pop_back();
    for (; link != kAbsent; link = links_[link].next) reach(links_[link].longer);
  }
}

// The links are in reverse postorder, so a sweep for each level of loops is nearly always enough.
void JoinedSubsets::find_holders(const Facts& facts, Marks& marks) const {
  marks.assign(first_link_.size(), 0);
  for (const IssueRow& row : facts.issued) marks[row.origin] = 1;
  for (bool grew = true; grew;) {
    grew = false;
    for (const Link& link : links_) {
      grew |= marks[link.longer] > marks[link.shorter];
      marks[link.shorter] |= marks[link.longer];
    }
  }
}

}  // namespace borrowfuzz::polonius

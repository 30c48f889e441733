#pragma once

// Move paths, their facts, and the check that a place holds a value where one is needed.
//
// The engine's move errors are not the verdict: its facts count no drop as a move and no write as
// an access, and charge a read to all of the nearest path. So this keeps events of its own.

#include <vector>

#include "core/mir/body.h"
#include "core/mir/cfg.h"
#include "core/polonius/bit_set.h"
#include "core/polonius/error.h"
#include "core/polonius/facts.h"

namespace borrowfuzz::polonius {

class Moves {
 public:
  // Numbers the paths. Then report what each statement does, in the order of the points.
  void start(const mir::Body& body, const mir::Cfg& cfg, Rules rules, Facts& facts);

  void read(Point at, mir::PlaceId place);
  void move(Point at, mir::PlaceId place);
  void assign(Point at, mir::PlaceId place);
  // The result arrives on the edge to the run's first successor, which starts at `resumed`.
  void assign_result(Point at, mir::PlaceId place, RunId run, Point resumed);
  void drop(Point at, mir::PlaceId place);
  void restart_storage(Point at, mir::PlaceId place) { change(at, Effect::Empty, place); }
  void end_storage(Point at, mir::PlaceId place);
  void return_value(Point at);

  Error check();

 private:
  enum class Extent : uint8_t { Top, Whole };
  // A state is the set of paths that may lack a value.
  enum class Effect : uint8_t { Need, Fill, Empty };
  struct Event {
    Point point;
    Effect effect;
    uint32_t first, end;
    mir::PlaceId place;
  };
  struct PlacePath {
    PathId path = kAbsent;  // its own, or the nearest above it
    uint32_t size = 0;      // of its tree of paths; 0 if it has no path
    PathId next_child = 0;
  };
  template <typename Set>
  struct States {
    std::vector<Set> entries;
    Set current, returned;
  };

  void give_path(mir::PlaceId place);
  void number_paths();
  void need(Point at, mir::PlaceId place, Extent extent);
  void need_destination(Point at, mir::PlaceId place);
  void change(Point at, Effect effect, mir::PlaceId place);
  template <typename Set>
  Error check(States<Set>& states);

  const mir::Body* body_ = nullptr;
  Facts* facts_ = nullptr;
  Rules rules_ = Rules::Sound;
  std::vector<PlacePath> places_;
  std::vector<Event> events_;
  std::vector<Pair> results_;  // by run: the paths that a call fills
  BySetSize<States> states_;
  Worklist worklist_;
};

}  // namespace borrowfuzz::polonius

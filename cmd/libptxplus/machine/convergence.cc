#include "machine/convergence.h"

#include <algorithm>

namespace ptxplus {

void Convergence::start(Mask lanes, const Slot& first) {
  top_ = {};
  top_.slot = &first;
  top_.lanes = lanes;
  top_.state = State::running;
  live_ = lanes;
  unsettled_ = false;
  atBlockBarrier_ = false;
  paths_.clear();
  tokens_.clear();
}

void Convergence::stow() {
  if (top_.state != State::exited) paths_.push_back(top_);
}

void Convergence::unstow() {
  top_.state = State::exited;
  if (paths_.empty()) return;
  top_ = paths_.back();
  paths_.pop_back();
}

// Gives some of the active lanes a path of their own. The others stay the running path.
Convergence::Path& Convergence::separate(Mask lanes) {
  if (lanes == top_.lanes) return top_;
  Path& part = paths_.emplace_back(top_);
  part.lanes = lanes;
  top_.lanes &= ~lanes;
  return part;
}

// Lanes that leave a loop one by one wait at one address. As a single path, they keep the list short.
void Convergence::mergeWithTwin(Path& waiting) {
  for (Path& other : paths_) {
    if (&other == &waiting || other.slot != waiting.slot || other.tokens != waiting.tokens) continue;
    if (!waitsWith(other, waiting) || collectiveOf(other) != collectiveOf(waiting)) continue;
    other.lanes |= waiting.lanes;
    if (&waiting == &top_) {
      top_.state = State::exited;
    } else {
      paths_.pop_back();
    }
    return;
  }
}

void Convergence::exit(Mask lanes) {
  unsettled_ = true;
  live_ &= ~lanes;
  for (TokenStacks::Top rest = top_.tokens; rest != TokenStacks::kEmpty;) rest = tokens_.drop(rest, lanes);
  top_.lanes &= ~lanes;
  if (top_.lanes == 0) top_.state = State::exited;
}

void Convergence::converge(Mask lanes, unsigned barrier, Mask members) {
  if (lanes == top_.lanes && (members & live_ & ~lanes) == 0) return;
  unsettled_ = true;
  Path& path = separate(lanes);
  path.state = State::converging;
  path.barrier = barrier;
  path.members = members | lanes;
  mergeWithTwin(path);
}

void Convergence::leave(Mask lanes, unsigned barrier) {
  unsettled_ = true;
  for (Path& path : paths_) {
    if (path.state == State::converging && path.barrier == barrier) path.members &= ~lanes;
  }
}

void Convergence::synchronize(Mask lanes, Mask members, wire::Synchronization how) {
  if (how == wire::Synchronization::together && (members & live_ & ~top_.lanes) == 0) return;
  unsettled_ = true;
  Path& path = separate(lanes);
  path.state = State::synchronizing;
  path.members = members | lanes;
  path.how = how;
}

// The compiler puts a YIELD in a loop that may be waiting for other lanes of its warp, such as those that hold a lock.
void Convergence::yield() {
  if (paths_.empty()) return;
  unsettled_ = true;
  paths_.insert(paths_.begin(), top_);
  const auto runs = [](const Path& path) { return path.state == State::running; };
  if (std::none_of(paths_.begin() + 1, paths_.end(), runs)) abandonConvergence();
  unstow();
}

bool Convergence::push(wire::Token kind, const Slot* target) {
  if (tokens_.full()) return false;
  top_.tokens = tokens_.push(top_.tokens, kind, target, top_.lanes);
  return true;
}

bool Convergence::pop(Mask lanes, wire::Token kind) {
  unsettled_ = true;
  Path& path = separate(lanes);
  while (path.tokens != TokenStacks::kEmpty && tokens_[path.tokens].kind != kind) {
    path.tokens = tokens_.drop(path.tokens, lanes);
  }
  if (path.tokens == TokenStacks::kEmpty) return false;
  path.state = State::popping;
  path.slot = tokens_[path.tokens].target;
  mergeWithTwin(path);
  return true;
}

void Convergence::arrive(Mask lanes, const Arrival& arrival) {
  unsettled_ = true;
  Path& path = separate(arrival.wholeWarp ? top_.lanes : lanes);
  path.state = State::arriving;
  path.arrival = arrival;
}

Convergence::Collective* Convergence::collectiveOf(const Path& path) const {
  return path.isCollective ? collectives_[firstOf(path.lanes)].get() : nullptr;
}

void Convergence::enterCollective(Path& path, const std::shared_ptr<Collective>& collective) {
  collectives_.resize(kLanes);
  for (const unsigned lane : LanesOf{path.lanes}) collectives_[lane] = collective;
  path.isCollective = true;
}

std::optional<Exchange> Convergence::exchange(Mask lanes, const Row& low, const Row& high, const Slot& retry) {
  const std::shared_ptr<Collective> collective = collectives_[firstOf(top_.lanes)];
  if ((collective->present & top_.lanes) == 0) {
    unsettled_ = true;
    collective->present |= top_.lanes;
    collective->exchange.lanes |= lanes;
    assign(collective->exchange.low, low, lanes);
    assign(collective->exchange.high, high, lanes);
  }
  if ((collective->members & live_ & ~collective->present) != 0) {
    unsettled_ = true;
    top_.state = State::exchanging;
    top_.slot = &retry;
    return std::nullopt;
  }
  if (!collective->next) {
    collective->next = std::make_shared<Collective>();
    collective->next->members = collective->members;
  }
  enterCollective(top_, collective->next);
  return collective->exchange;
}

bool Convergence::waitsWith(const Path& a, const Path& b) const {
  if (a.state != b.state) return false;
  const bool sameMembers = ((a.members ^ b.members) & live_) == 0;
  switch (a.state) {
    case State::converging:
      return sameMembers && a.barrier == b.barrier;
    case State::synchronizing:
      return sameMembers;
    case State::exchanging:
      return collectiveOf(a) == collectiveOf(b);
    case State::popping:
      return a.tokens == b.tokens;
    default:
      return a.state == State::arriving;
  }
}

// The lanes that must be waiting with a path before it goes on.
Mask Convergence::awaited(const Path& path) const {
  if (path.state == State::exchanging) return collectiveOf(path)->members & live_ & ~collectiveOf(path)->present;
  return path.state == State::popping ? tokens_[path.tokens].holders : path.members & live_;
}

// A stable partition that needs no heap. It returns where the paths that pass the test now start.
template <class Test>
size_t Convergence::moveToEnd(Test test) {
  size_t start = paths_.size();
  for (size_t i = paths_.size(); i-- > 0;) {
    if (!test(paths_[i])) continue;
    start--;
    if (i != start) std::rotate(&paths_[i], &paths_[i] + 1, &paths_[start] + 1);
  }
  return start;
}

// Lets the paths that wait with one go on, next. Those at one address become one.
void Convergence::release(Path like) {  // NOLINT(performance-unnecessary-value-param): the original moves.
  const size_t first = moveToEnd([&](const Path& path) { return waitsWith(path, like); });
  std::shared_ptr<Collective> collective;
  size_t end = first;
  for (size_t i = first; i < paths_.size(); i++) {
    Path& path = paths_[i];
    if (path.state == State::synchronizing && path.how == wire::Synchronization::collective) {
      if (!collective) collective = std::make_shared<Collective>();
      collective->members |= path.lanes;
      enterCollective(path, collective);
    }
    // A loop's continue token serves every iteration.
    if (path.state == State::popping && tokens_[path.tokens].kind != wire::Token::loopContinue) {
      path.tokens = tokens_.drop(path.tokens, path.lanes);
    }
    path.state = State::running;
    Path* const released = &paths_[first];
    Path* const twin = std::find_if(released, released + (end - first), [&](const Path& other) {
      return other.slot == path.slot && other.tokens == path.tokens && collectiveOf(other) == collectiveOf(path) &&
             like.state != State::exchanging;
    });
    if (twin == &paths_[end]) {
      paths_[end++] = path;
    } else {
      twin->lanes |= path.lanes;
    }
  }
  paths_.resize(end);
}

bool Convergence::releaseAnyComplete() {
  for (const Path& path : paths_) {
    if (path.state == State::running || path.state == State::arriving) continue;
    Mask present = 0;
    for (const Path& other : paths_) present |= waitsWith(path, other) ? other.lanes : 0;
    if ((awaited(path) & ~present) != 0) continue;
    release(path);
    return true;
  }
  return false;
}

// A convergence barrier gives way rather than block for ever. Its other lanes then meet without these.
void Convergence::abandonConvergence() {
  // The innermost barrier has the fewest members, and its lanes may be all that an outer one lacks.
  const Path* innermost = nullptr;
  for (const Path& path : paths_) {
    if (path.state == State::converging && (!innermost || (path.members & ~innermost->members) == 0)) innermost = &path;
  }
  if (innermost) release(*innermost);
}

std::optional<Arrival> Convergence::gatherArrival() {
  std::optional<Arrival> whole;
  Mask present = 0;
  for (const Path& path : paths_) {
    if (path.state != State::arriving) continue;
    if (!whole) whole = path.arrival;
    if (path.arrival.barrier != whole->barrier) return std::nullopt;
    whole->voters |= path.arrival.voters;
    whole->votes |= path.arrival.votes;
    present |= path.lanes;
  }
  return whole && (whole->wholeWarp || present == live_) ? whole : std::nullopt;
}

std::optional<Arrival> Convergence::settle() {
  unsettled_ = false;
  // Most warps are whole when they reach a block's barrier or their end.
  if (paths_.empty() && top_.state == State::exited) return std::nullopt;
  if (paths_.empty() && top_.state == State::arriving) {
    atBlockBarrier_ = true;
    return top_.arrival;
  }
  stow();
  while (releaseAnyComplete()) continue;
  const std::optional<Arrival> arrival = gatherArrival();
  const auto running =
      std::find_if(paths_.rbegin(), paths_.rend(), [](const Path& path) { return path.state == State::running; });
  if (arrival) {
    atBlockBarrier_ = true;
    // No other path runs meanwhile.
    moveToEnd([](const Path& path) { return path.state == State::arriving; });
  } else if (running == paths_.rend()) {
    abandonConvergence();
  } else {
    std::rotate(running.base() - 1, running.base(), paths_.end());
  }
  unstow();
  return arrival;
}

void Convergence::passBlockBarrier() {
  atBlockBarrier_ = false;
  if (paths_.empty()) {
    top_.state = State::running;
    return;
  }
  stow();
  release(paths_.back());
  unstow();
}

}  // namespace ptxplus

// Which lanes of a warp run together. A branch splits them into paths, and the SASS says where they meet again.
//
// One path runs until it waits, exits or yields. From Volta on, paths meet at a convergence barrier (BSYNC) or by
// naming each other (WARPSYNC). Before that they meet at a token that they pushed together (SSY and SYNC, PBK and BRK).
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "machine/code.h"
#include "machine/tokens.h"

namespace ptxplus {

constexpr unsigned kBlockBarriers = 16;
constexpr unsigned kWarpsInGroup = 4;

// What lanes bring to a block's barrier.
struct Arrival : wire::Arrival {
  uint8_t barrier = 0;
  unsigned threads = 0;  // 0 for the whole block
  Mask voters = 0;
  Mask votes = 0;
};

// The operands of one warp-wide instruction, from the lanes that take part.
struct Exchange {
  Mask lanes = 0;
  Row low{};
  Row high{};
};

class Convergence {
 public:
  void start(Mask lanes, const Slot& first);

  // The lanes that have not exited.
  Mask live() const { return live_; }
  bool runnable() const { return top_.state == State::running; }
  // These are about the running path. Its slot is null if it has run off the end of a function.
  Mask active() const { return top_.lanes; }
  const Slot* slot() const { return top_.slot; }
  // Whether its warp-wide instructions wait for lanes at other addresses.
  bool isCollective() const { return top_.isCollective; }
  // Says where it goes unless its instruction sends it elsewhere.
  void fallThrough(const Slot* next) { top_.slot = next; }

  // What instructions do to some or all of the active lanes. It takes effect with settle.
  void jump(Mask lanes, const Slot* target) { (lanes == top_.lanes ? top_ : separate(lanes)).slot = target; }
  void exit(Mask lanes);
  void converge(Mask lanes, unsigned barrier, Mask members);
  void leave(Mask lanes, unsigned barrier);
  void synchronize(Mask lanes, Mask members, wire::Synchronization how);
  void endCollective() { top_.isCollective = false; }
  // Lets another path run. A convergence barrier does not wait for lanes that yield.
  void yield();
  // It returns false if the stack of tokens is full.
  bool push(wire::Token kind, const Slot* target);
  // It returns false if the lanes have pushed no such token.
  bool pop(Mask lanes, wire::Token kind);
  void arrive(Mask lanes, const Arrival& arrival);
  // For a collective path, gives what all lanes bring to a warp-wide instruction. Where some have yet to come it gives
  // nothing, and the path will execute `retry` again.
  std::optional<Exchange> exchange(Mask lanes, const Row& low, const Row& high, const Slot& retry);

  bool unsettled() const { return unsettled_; }
  // Lets the paths go on whose wait is over, and picks one to run. It gives an arrival once the whole warp has made it.
  std::optional<Arrival> settle();
  // The warp waits for other warps, and not for its own lanes.
  bool atBlockBarrier() const { return atBlockBarrier_; }
  void passBlockBarrier();

 private:
  enum class State : uint8_t { exited, running, converging, synchronizing, exchanging, popping, arriving };
  struct Path {
    const Slot* slot = nullptr;
    Mask lanes = 0;
    // Whom a converging or synchronizing path waits for.
    Mask members = 0;
    TokenStacks::Top tokens = TokenStacks::kEmpty;
    State state = State::exited;
    uint8_t barrier = 0;
    wire::Synchronization how = wire::Synchronization::together;
    bool isCollective = false;
    Arrival arrival;
  };
  struct Collective {
    Mask members = 0;
    Mask present = 0;
    Exchange exchange;
    std::shared_ptr<Collective> next;
  };

  // stow makes the top path the last of paths_, and unstow takes the last from there.
  void stow();
  void unstow();
  Path& separate(Mask lanes);
  void mergeWithTwin(Path& waiting);
  Collective* collectiveOf(const Path& path) const;
  void enterCollective(Path& path, const std::shared_ptr<Collective>& collective);
  bool waitsWith(const Path& a, const Path& b) const;
  Mask awaited(const Path& path) const;
  void release(Path like);
  bool releaseAnyComplete();
  void abandonConvergence();
  std::optional<Arrival> gatherArrival();
  template <class Test>
  size_t moveToEnd(Test test);

  // The path that runs, unless none can. The others are in paths_, where the last is next.
  Path top_;
  Mask live_ = 0;
  bool unsettled_ = false;
  bool atBlockBarrier_ = false;
  std::vector<Path> paths_;
  TokenStacks tokens_;
  // By lane, once a path has been collective.
  std::vector<std::shared_ptr<Collective>> collectives_;
};

}  // namespace ptxplus

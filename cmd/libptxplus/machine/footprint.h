// What a launch touches of global memory while it runs without timing. That tells what it leaves in L2, and how much
// it resembles other launches.
#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "machine/snapshot.h"

namespace ptxplus {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineBytes = 128;
constexpr unsigned kWordsInSector = kSectorBytes / 4;
constexpr uint32_t kWholeSector = (1U << kWordsInSector) - 1;
constexpr unsigned kLinesInPage = Snapshot::kPageBytes / kLineBytes;

// The use of a line. The first two have a bit for each sector.
struct LineUse {
  uint8_t touched = 0;
  uint8_t written = 0;
  // A bit for the even multiprocessors and one for the odd, if they have read it since it was written.
  uint8_t readers = 0;
  // A bit for each word that L2 has. A read brings in a whole sector, but a write only what it covers.
  uint32_t words = 0;
};

// Each of the host's threads keeps its own.
class Footprint {
 public:
  // Time is how far the launch has come, in ticks of so many instructions of warps.
  static constexpr unsigned kTickInstructions = 1024;
  using Tick = uint32_t;

  struct Line : LineUse {
    // This takes the warps of a block one after another, which spreads their requests as a GPU's steady state does.
    Tick first = 0;
    // This takes them side by side, which decides what stays in L2. It is in half ticks, because all of a stretch of
    // code without a branch falls in one tick, and its writes follow its reads.
    Tick last = 0;
  };
  struct Page {
    std::array<Line, kLinesInPage> lines;
    bool isSaved = false;
  };

  // Unless the snapshot is null, it gets each page before that is first written.
  explicit Footprint(Snapshot* snapshot) : snapshot_(snapshot) {}

  // A block begins its turn. On a GPU the round's `turns` would run side by side, so each instruction of this block
  // advances the launch by that many.
  void beginTurn(uint64_t launchInstructions, uint64_t ownInstructions, uint64_t turns, unsigned multiprocessor);
  // So would the `warps` of the turn. One of them begins its share of a pass over all, which began at `passStart`.
  void beginWarp(uint64_t passStart, uint64_t ownInstructions, uint64_t warps) {
    pace_ = turns_ * warps;
    warpOrigin_ = turnOrigin_ + passStart * turns_ - ownInstructions * pace_;
  }
  // One access of a warp, of at most a sector in each lane. `addressOf` gives each lane's address.
  template <class Lanes, class AddressOf>
  void note(uint64_t ownInstructions, bool writes, unsigned bytes, Lanes lanes, AddressOf addressOf) {
    const Tick now = (turnOrigin_ + ownInstructions * turns_) / kTickInstructions;
    const Tick inWarp = (warpOrigin_ + ownInstructions * pace_) / kTickInstructions;
    if (now >= requests.size()) requests.resize(now + 1);
    const uint32_t accessWords = (1U << (bytes + 3) / 4) - 1;
    uint64_t previous = 0;
    Line* line = nullptr;
    for (const unsigned lane : lanes) {
      const uint64_t address = addressOf(lane);
      const uint64_t sector = address / kSectorBytes;
      if (line == nullptr || sector != previous) {
        previous = sector;
        ++requests[now];
        line = &touch(sector, writes, now);
        line->last = std::max(line->last, 2 * inWarp + (writes ? 1 : 0));
      }
      if (writes) line->words |= accessWords << address % kLineBytes / 4;
    }
  }
  // Takes in another thread's.
  void absorb(Footprint& other);

  // By the address over the size of a page.
  std::unordered_map<uint64_t, Page> pages;
  // The sectors that warps asked for in each tick.
  std::vector<uint32_t> requests;
  uint64_t longestWarp = 0;
  // It has read what other blocks or the host may be writing meanwhile.
  bool polls = false;

 private:
  Line& touch(uint64_t sector, bool writes, Tick now);

  Snapshot* snapshot_;
  // The origins are the launch's instructions when this thread had executed none. They may wrap around.
  uint64_t turnOrigin_ = 0;
  uint64_t turns_ = 1;
  uint64_t warpOrigin_ = 0;
  uint64_t pace_ = 1;
  uint8_t reader_ = 1;
  // Recent pages, by the low bits of their numbers.
  std::array<std::pair<uint64_t, Page*>, 256> recent_{};
};

}  // namespace ptxplus

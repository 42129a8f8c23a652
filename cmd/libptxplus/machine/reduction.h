// The ways in which atomics and warp-wide reductions combine two values.
#pragma once

#include <vector>

#include "device.h"

namespace ptxplus {

// One lane's part of an atomic, on a word of 32 or 64 bits.
struct Update {
  uint8_t* word;
  // The operand, and once it has been applied, what the word held before.
  uint64_t value;
};

// Applies updates in order. With `locked`, each is atomic for the host's own threads too.
void applyUpdates(const wire::Modifiers& how, Update* updates, size_t count, bool locked);

// Atomics whose results are not used, and that wait for their block's turn.
class Deferred {
 public:
  bool empty() const { return batches_.empty(); }
  size_t size() const { return updates_.size(); }
  // Covers every word that is still to change.
  Range reach() const { return reach_; }

  void add(const wire::Modifiers& how, const Update* updates, size_t count, bool locked);
  void apply();

 private:
  struct Batch {
    const wire::Modifiers* how;
    size_t count;
  };
  std::vector<Batch> batches_;
  std::vector<Update> updates_;
  Range reach_;
  bool locked_ = false;
};

}  // namespace ptxplus

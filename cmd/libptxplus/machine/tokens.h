// The stacks on which code before Volta notes where lanes meet again. Paths that split share what they had pushed, so
// the stacks of a warp form a tree.
#pragma once

#include <vector>

#include "machine/code.h"

namespace ptxplus {

class TokenStacks {
 public:
  // Names a stack by its top.
  using Top = uint32_t;
  static constexpr Top kEmpty = UINT32_MAX;

  struct Token {
    wire::Token kind;
    const Slot* target;
    // The lanes that have it on their stack.
    Mask holders;
    Top below;
  };

  const Token& operator[](Top top) const { return tokens_[top]; }

  bool full() const {
    constexpr size_t kMaxTokens = 1 << 16;
    return unused_ == kEmpty && tokens_.size() == kMaxTokens;
  }

  void clear() {
    tokens_.clear();
    unused_ = kEmpty;
  }

  Top push(Top below, wire::Token kind, const Slot* target, Mask lanes) {
    if (unused_ == kEmpty) {
      tokens_.push_back({kind, target, lanes, below});
      return tokens_.size() - 1;
    }
    const Top top = unused_;
    unused_ = tokens_[top].below;
    tokens_[top] = {kind, target, lanes, below};
    return top;
  }

  // Takes a token off the stack of some lanes, and returns what is left of that.
  Top drop(Top top, Mask lanes) {
    Token& token = tokens_[top];
    const Top below = token.below;
    token.holders &= ~lanes;
    if (token.holders == 0) {
      token.below = unused_;
      unused_ = top;
    }
    return below;
  }

 private:
  std::vector<Token> tokens_;
  // The tokens that nobody holds are a stack too.
  Top unused_ = kEmpty;
};

}  // namespace ptxplus

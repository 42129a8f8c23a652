#include "arithmetic/estimate.h"

#include <cmath>

namespace ptxplus::arithmetic {
namespace {

constexpr double kTurn = 2 * 3.14159265358979323846;

// Takes off the nearest whole number of turns.
double withinHalfTurn(double turns) { return std::abs(turns) <= 0.5 ? turns : turns - std::rint(turns); }

// Folding is exact, so whole and half turns give exactly 0.
double sine(double turns) {
  const double folded = withinHalfTurn(turns);
  return std::sin(kTurn * (std::abs(folded) > 0.25 ? std::copysign(0.5, folded) - folded : folded));
}

double evaluate(Estimate function, double x) {
  switch (function) {
    case Estimate::reciprocal:
      return 1 / x;
    case Estimate::inverseRoot:
      return 1 / std::sqrt(x);
    case Estimate::root:
      return std::sqrt(x);
    case Estimate::exp2:
      return std::exp2(x);
    case Estimate::log2:
      return std::log2(x);
    case Estimate::sine:
      return sine(x);
    case Estimate::cosine:
      return sine(0.25 - std::abs(withinHalfTurn(x)));
    case Estimate::tanh:
      break;
  }
  return std::tanh(x);
}

}  // namespace

uint64_t estimate(Estimate function, Format format, uint64_t x, Mode mode) {
  const uint64_t used = format == kF64 ? 0xffffffff00000000 : format.mask();
  const double result = evaluate(function, toDouble(format, (mode.flush ? format.flushed(x) : x) & used));
  if (std::isnan(result) && mode.clamp == Clamp::none) return format.magnitudeMask() & used;
  return fromDouble(format, result, mode) & used;
}

}  // namespace ptxplus::arithmetic

// Arithmetic and conversions in any format and mode, one lane at a time.
#include "arithmetic/basic.h"
#include "arithmetic/estimate.h"
#include "machine/numbers.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

using arithmetic::Format;
using arithmetic::Mode;

// Writes compute(format, mode, a, b, ...) for each element of the sources.
template <size_t... kSource, class Compute>
void computeExactly(Execution e, Compute compute) {
  const wire::Modifiers& how = e.modifiers();
  const auto ofElements = [&](auto... elements) { return compute(formatOf(how.from), modeOf(how), elements...); };
  e.computeEachLane([&](unsigned lane) { return mapElements(how.from, ofElements, e.wide(2 + 2 * kSource, lane)...); });
}

void chooseExactly(Execution e, uint64_t (*choose)(Format, uint64_t, uint64_t)) {
  const wire::Modifiers& how = e.modifiers();
  computeExactly<0, 1>(e, [&](Format format, Mode mode, uint64_t a, uint64_t b) {
    if (how.passesNaN && compare(format, a, b) == arithmetic::Order::unordered) return format.nan();
    const uint64_t compared = how.xorSign ? format.magnitudeMask() : format.mask();
    const uint64_t extreme = choose(format, a & compared, b & compared);
    if (format.isNan(extreme)) return extreme;
    return (mode.flush ? format.flushed(extreme) : extreme) | ((a ^ b) & format.mask() & ~compared);
  });
}

uint64_t convertedFloat(const wire::Modifiers& how, uint64_t x) {
  const Format from = formatOf(how.from);
  if (!isFloat(how.to)) return toInteger(integerOf(how.to), from, x, modeOf(how));
  return how.integral ? roundToIntegral(from, x, modeOf(how)) : convert(formatOf(how.to), from, x, modeOf(how));
}

// The marks do not wrap around, so |x| of the least int is 2^31.
uint64_t convertedInteger(const wire::Modifiers& how, uint64_t x) {
  __int128_t value = integerOf(how.from).read(x);
  if (how.absolute && value < 0) value = -value;
  if (how.negated) value = -value;
  return isFloat(how.to) ? fromInteger(formatOf(how.to), value, modeOf(how)) : integerOf(how.to).saturated(value);
}

}  // namespace

void addExactly(Execution e) {
  computeExactly<0, 1>(
      e, [](Format format, Mode mode, uint64_t a, uint64_t b) { return arithmetic::add(format, a, b, mode); });
}

void multiplyExactly(Execution e) {
  computeExactly<0, 1>(e, [scale = e.modifiers().scale](Format format, Mode mode, uint64_t a, uint64_t b) {
    return multiply(format, a, b, mode, scale);
  });
}

void fuseExactly(Execution e) {
  computeExactly<0, 1, 2>(e, [](Format format, Mode mode, uint64_t a, uint64_t b, uint64_t c) {
    return fusedMultiplyAdd(format, a, b, c, mode);
  });
}

void minimumExactly(Execution e) { chooseExactly(e, arithmetic::minimum); }
void maximumExactly(Execution e) { chooseExactly(e, arithmetic::maximum); }

void estimateExactly(Execution e) {
  computeExactly<0>(e, [function = e.modifiers().estimate](Format format, Mode mode, uint64_t x) {
    return arithmetic::estimate(function, format, x, mode);
  });
}

void convertExactly(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  e.computeEachLane([&](unsigned lane) {
    const uint64_t x = elementOf(how.from, e.wide(2, lane), 0);
    return isFloat(how.from) ? convertedFloat(how, x) : convertedInteger(how, x);
  });
}

}  // namespace ptxplus::operations

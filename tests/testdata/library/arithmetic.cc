// Lets the Go tests call the library's arithmetic. Each line of input is a function's name and its arguments in
// hexadecimal, and gets one line of output.
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "arithmetic/basic.h"
#include "arithmetic/convert.h"
#include "arithmetic/dot.h"
#include "arithmetic/estimate.h"

using namespace ptxplus::arithmetic;

namespace {

class Arguments {
 public:
  explicit Arguments(const std::string& line) : in_(line) { in_ >> name >> std::hex; }
  std::string name;

  uint64_t number() {
    uint64_t n = 0;
    in_ >> n;
    return n;
  }
  Format format() {
    static const std::map<std::string, Format> kFormats = {
        {"f64", kF64},   {"f32", kF32},   {"tf32", kTf32}, {"bf16", kBf16}, {"f16", kF16},
        {"e5m2", kE5m2}, {"e4m3", kE4m3}, {"e3m2", kE3m2}, {"e2m3", kE2m3}, {"e2m1", kE2m1}};
    std::string word;
    in_ >> word;
    return kFormats.at(word);
  }
  // The parts of a braced list are evaluated in order.
  Mode mode() { return {static_cast<Rounding>(number()), number() != 0, static_cast<Clamp>(number()), number() != 0}; }
  IntegerType integer() { return {static_cast<uint8_t>(number()), number() != 0}; }
  std::vector<Factor> factors(Format format, size_t count) {
    std::vector<Factor> all;
    while (all.size() < count) all.push_back(toFactor(format, number()));
    return all;
  }

 private:
  std::istringstream in_;
};

uint64_t dot(Arguments& in, Format sum) {
  const Accumulator accumulator{sum, static_cast<int>(in.number()), static_cast<unsigned>(in.number())};
  const Format format = in.format();
  const auto count = static_cast<unsigned>(in.number());
  const std::vector<Factor> a = in.factors(format, count);
  const std::vector<Factor> b = in.factors(format, count);
  return dotProduct(accumulator, a.data(), b.data(), count, toFactor(sum, in.number()));
}

uint64_t call(Arguments& in) {
  const Format format = in.format();
  if (in.name == "dot") return dot(in, format);
  const Mode mode = in.mode();
  const uint64_t a = in.number();
  if (in.name == "convert") return convert(in.format(), format, a, mode);
  if (in.name == "toInteger") return toInteger(in.integer(), format, a, mode);
  if (in.name == "fromInteger") return fromInteger(format, in.integer().read(a), mode);
  if (in.name == "roundToIntegral") return roundToIntegral(format, a, mode);
  const uint64_t b = in.number();
  if (in.name == "estimate") return estimate(static_cast<Estimate>(b), format, a, mode);
  if (in.name == "add") return add(format, a, b, mode);
  if (in.name == "compare") return static_cast<uint64_t>(compare(format, a, b));
  if (in.name == "minimum") return minimum(format, a, b);
  if (in.name == "maximum") return maximum(format, a, b);
  if (in.name == "divisionNeedsCare") return divisionNeedsCare<int32_t>(a, b) ? 1 : 0;
  const uint64_t c = in.number();
  if (in.name == "multiply") return multiply(format, a, b, mode, static_cast<int>(c));
  if (in.name == "fusedMultiplyAdd") return fusedMultiplyAdd(format, a, b, c, mode);
  throw std::invalid_argument("no function is named " + in.name);
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    Arguments in(line);
    std::cout << std::hex << call(in) << '\n';
  }
}

// Generated from the Go package wire, which has the comments, by go generate. Do not edit.
// clang-format off
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ptxplus::wire {

constexpr unsigned kStallReasons = 7;
constexpr unsigned kStandInRows = 4;
constexpr unsigned kStandInColumns = 16;
constexpr unsigned kFirstPoolRow = 1024;
constexpr unsigned kMaskFalse = 0;
constexpr unsigned kMaskTrue = 1;
constexpr unsigned kMaskCount = 256;
constexpr unsigned kMaxOperands = 19;
constexpr unsigned kNoCounter = 7;
constexpr unsigned kProductCounter = 6;
constexpr unsigned kPipes = 11;

enum class Stall : uint8_t {
  barrier,
  fence,
  memory,
  dependency,
  fetch,
  unit,
  notSelected,
};

enum class Element : uint8_t {
  halfFloat,
  brainFloat,
  singleFloat,
  doubleFloat,
};

enum class Source : uint8_t {
  literal,
  bank,
  section,
};

enum class Top : uint8_t {
  infinityAndNan,
  numbersAndOneNan,
  numbers,
};

enum class Rounding : uint8_t {
  nearestEven,
  towardZero,
  down,
  up,
};

enum class Clamp : uint8_t {
  none,
  sat,
  relu,
};

enum class Estimate : uint8_t {
  reciprocal,
  inverseRoot,
  root,
  exp2,
  log2,
  sine,
  cosine,
  tanh,
};

enum class AccessKind : uint8_t {
  load,
  store,
  atomic,
  reduction,
  prefetch,
};

enum class Space : uint8_t {
  global,
  shared,
  local,
  constant,
  texture,
  generic,
};

enum class CachePolicy : uint8_t {
  all,
  global,
  nonCoherent,
  streaming,
};

enum class Combination : uint8_t {
  add,
  minimum,
  maximum,
  increment,
  decrement,
  bitAnd,
  bitOr,
  bitXor,
  exchange,
};

enum class Sampling : uint8_t {
  texel,
  level,
  gradient,
  gather,
};

enum class Boundary : uint8_t {
  trap,
  clamp,
  zero,
};

enum class Tally : uint8_t {
  none,
  count,
  all,
  any,
};

enum class Route : uint8_t {
  load,
  store,
  across,
  prefetch,
};

enum class Op : uint8_t {
  move,
  broadcast,
  select,
  readSpecial,
  maskAnd,
  maskXor,
  maskSelect,
  maskBroadcast,
  add,
  addThree,
  addCarry,
  addForCarry,
  subtract,
  addWide,
  subtractWide,
  multiplyAdd,
  multiplyWideUnsigned,
  multiplyWideSigned,
  minimumUnsigned,
  minimumSigned,
  maximumUnsigned,
  maximumSigned,
  equal,
  lessUnsigned,
  lessSigned,
  bitAnd,
  bitOr,
  bitXor,
  bitAndNot,
  bitAndOr,
  bitAndXor,
  bitXorThree,
  bitSelect,
  bitFunction,
  shiftLeft,
  shiftRightUnsigned,
  shiftRightSigned,
  shiftLeftHigh,
  shiftRightLowUnsigned,
  shiftRightLowSigned,
  mergeFields,
  permuteBytes,
  countOnes,
  countLeadingZeros,
  reverseBits,
  dotProduct,
  setRounding,
  addSingle,
  addFlushed,
  multiplySingle,
  multiplyFlushed,
  fuseSingle,
  fuseFlushed,
  addDouble,
  multiplyDouble,
  fuseDouble,
  fuseHalves,
  fuseBfloats,
  saturateSingle,
  flush,
  minimumSingle,
  maximumSingle,
  compareSingle,
  compareDouble,
  checkDivision,
  estimateSingle,
  estimateHighWord,
  signedToSingle,
  unsignedToSingle,
  integerToDouble,
  longToSingle,
  longToDouble,
  singleToSigned,
  singleToUnsigned,
  doubleToInteger,
  roundSingle,
  roundDouble,
  singleToDouble,
  doubleToSingle,
  halfToSingle,
  singlesToHalves,
  singlesToBfloats,
  addExactly,
  multiplyExactly,
  fuseExactly,
  minimumExactly,
  maximumExactly,
  estimateExactly,
  convertExactly,
  load,
  store,
  loadConstant,
  noteConstant,
  copy,
  isInSpace,
  prefetch,
  atomic,
  reduce,
  compareAndSwap,
  exchangeQuad,
  arriveInMemory,
  tryWait,
  arriveInCluster,
  copyBulk,
  copyTensor,
  loadFragment,
  loadMatrices,
  storeMatrices,
  transpose,
  wait,
  multiplyFloatMatrices,
  multiplyQuadPairs,
  multiplyIntegerMatrices,
  multiplyDoubleMatrices,
  readTexture,
  queryTexture,
  loadSurface,
  storeSurface,
  shuffle,
  vote,
  match,
  reduceWarp,
  elect,
  print,
  failAssertion,
  allocate,
  release,
  branch,
  branchIfConverged,
  branchIfDiverged,
  exit,
  converge,
  leave,
  synchronize,
  endCollective,
  yield,
  sleep,
  pop,
  arrive,
  awaitCluster,
  trap,
  missConstant,
  noteMembers,
  push,
};

#define PTXPLUS_EACH_OP(each) \
  each(move) \
  each(broadcast) \
  each(select) \
  each(readSpecial) \
  each(maskAnd) \
  each(maskXor) \
  each(maskSelect) \
  each(maskBroadcast) \
  each(add) \
  each(addThree) \
  each(addCarry) \
  each(addForCarry) \
  each(subtract) \
  each(addWide) \
  each(subtractWide) \
  each(multiplyAdd) \
  each(multiplyWideUnsigned) \
  each(multiplyWideSigned) \
  each(minimumUnsigned) \
  each(minimumSigned) \
  each(maximumUnsigned) \
  each(maximumSigned) \
  each(equal) \
  each(lessUnsigned) \
  each(lessSigned) \
  each(bitAnd) \
  each(bitOr) \
  each(bitXor) \
  each(bitAndNot) \
  each(bitAndOr) \
  each(bitAndXor) \
  each(bitXorThree) \
  each(bitSelect) \
  each(bitFunction) \
  each(shiftLeft) \
  each(shiftRightUnsigned) \
  each(shiftRightSigned) \
  each(shiftLeftHigh) \
  each(shiftRightLowUnsigned) \
  each(shiftRightLowSigned) \
  each(mergeFields) \
  each(permuteBytes) \
  each(countOnes) \
  each(countLeadingZeros) \
  each(reverseBits) \
  each(dotProduct) \
  each(setRounding) \
  each(addSingle) \
  each(addFlushed) \
  each(multiplySingle) \
  each(multiplyFlushed) \
  each(fuseSingle) \
  each(fuseFlushed) \
  each(addDouble) \
  each(multiplyDouble) \
  each(fuseDouble) \
  each(fuseHalves) \
  each(fuseBfloats) \
  each(saturateSingle) \
  each(flush) \
  each(minimumSingle) \
  each(maximumSingle) \
  each(compareSingle) \
  each(compareDouble) \
  each(checkDivision) \
  each(estimateSingle) \
  each(estimateHighWord) \
  each(signedToSingle) \
  each(unsignedToSingle) \
  each(integerToDouble) \
  each(longToSingle) \
  each(longToDouble) \
  each(singleToSigned) \
  each(singleToUnsigned) \
  each(doubleToInteger) \
  each(roundSingle) \
  each(roundDouble) \
  each(singleToDouble) \
  each(doubleToSingle) \
  each(halfToSingle) \
  each(singlesToHalves) \
  each(singlesToBfloats) \
  each(addExactly) \
  each(multiplyExactly) \
  each(fuseExactly) \
  each(minimumExactly) \
  each(maximumExactly) \
  each(estimateExactly) \
  each(convertExactly) \
  each(load) \
  each(store) \
  each(loadConstant) \
  each(noteConstant) \
  each(copy) \
  each(isInSpace) \
  each(prefetch) \
  each(atomic) \
  each(reduce) \
  each(compareAndSwap) \
  each(exchangeQuad) \
  each(arriveInMemory) \
  each(tryWait) \
  each(arriveInCluster) \
  each(copyBulk) \
  each(copyTensor) \
  each(loadFragment) \
  each(loadMatrices) \
  each(storeMatrices) \
  each(transpose) \
  each(wait) \
  each(multiplyFloatMatrices) \
  each(multiplyQuadPairs) \
  each(multiplyIntegerMatrices) \
  each(multiplyDoubleMatrices) \
  each(readTexture) \
  each(queryTexture) \
  each(loadSurface) \
  each(storeSurface) \
  each(shuffle) \
  each(vote) \
  each(match) \
  each(reduceWarp) \
  each(elect) \
  each(print) \
  each(failAssertion) \
  each(allocate) \
  each(release) \
  each(branch) \
  each(branchIfConverged) \
  each(branchIfDiverged) \
  each(exit) \
  each(converge) \
  each(leave) \
  each(synchronize) \
  each(endCollective) \
  each(yield) \
  each(sleep) \
  each(pop) \
  each(arrive) \
  each(awaitCluster) \
  each(trap) \
  each(missConstant) \
  each(noteMembers) \
  each(push)

enum class Kind : uint8_t {
  compute,
  access,
  branch,
  call,
  returning,
  exit,
  barrier,
  fence,
};

enum class Power : uint8_t {
  other,
  integer,
  integerMultiply,
  single,
  singleMultiply,
  wide,
  wideMultiply,
  root,
  logarithm,
  sine,
  exponential,
  tensor,
  texture,
};

enum class Special : uint8_t {
  threadX,
  threadY,
  threadZ,
  blockX,
  blockY,
  blockZ,
  lane,
  warp,
  warps,
  multiprocessor,
  multiprocessors,
  clockLow,
  clockHigh,
  nanosecondsLow,
  nanosecondsHigh,
  sharedBytes,
  rank,
  barrierResult,
};

enum class Shuffle : uint8_t {
  index,
  up,
  down,
  butterfly,
};

enum class Vote : uint8_t {
  any,
  all,
  uniform,
};

enum class Token : uint8_t {
  sync,
  loopBreak,
  loopContinue,
  call,
};

enum class Synchronization : uint8_t {
  together,
  exclusive,
  collective,
};

enum class WaitKind : uint8_t {
  fence,
  invalidate,
  commitGroup,
  counter,
  sleep,
  commitProducts,
  commitBulk,
  phase,
};

enum class ValueType : uint8_t {
  text,
  flag,
  signedWord,
  unsignedWord,
  longWord,
  real,
};

enum class DriverValue : uint8_t {
  zero,
  blockX,
  blockY,
  blockZ,
  gridX,
  gridY,
  gridZ,
  launch,
  multiprocessors,
  stackBytes,
  dynamicShared,
  reservedSharedStart,
  gridWorkspace,
  bank0,
  bank0Size,
  bank0End,
  bank3,
  parameters,
  isExplicitCluster,
  clusterBlocks,
  cluster,
  perCluster,
  clusters,
};

enum class Pipe : uint8_t {
  integer,
  single,
  wide,
  special,
  tensor,
  memory,
  uniform,
  branch,
  barrier,
  shuffle,
  sharedWide,
};

enum class Work : uint8_t {
  other,
  integer,
  integerMultiply,
  single,
  wide,
  special,
  tensor,
  texture,
};

struct Traffic {
  static constexpr const char* kName = "Traffic";
  int64_t l1Accesses{};
  int64_t l1Misses{};
  int64_t l2Accesses{};
  int64_t l2Misses{};
  int64_t dramReads{};
  int64_t dramWrites{};
  int64_t dramBytes{};
  template <class Visit> void fields(Visit& visit) { visit(l1Accesses, l1Misses, l2Accesses, l2Misses, dramReads, dramWrites, dramBytes); }
};

struct SlotCounters {
  static constexpr const char* kName = "SlotCounters";
  uint32_t address{};
  int64_t threads{};
  int64_t latency{};
  int64_t globalTransactions{};
  int64_t bankConflicts{};
  int64_t divergences{};
  Traffic traffic{};
  std::array<int64_t, kStallReasons> stalls{};
  template <class Visit> void fields(Visit& visit) { visit(address, threads, latency, globalTransactions, bankConflicts, divergences, traffic, stalls); }
};

struct Counter {
  static constexpr const char* kName = "Counter";
  std::string name{};
  double value{};
  template <class Visit> void fields(Visit& visit) { visit(name, value); }
};

struct Timing {
  static constexpr const char* kName = "Timing";
  int64_t startCycle{};
  int64_t cycles{};
  int64_t launchLatency{};
  int64_t codeMissCycles{};
  int64_t simulatorInstructions{};
  double occupancy{};
  Traffic traffic{};
  std::array<int64_t, kStallReasons> stalls{};
  std::vector<Counter> counters{};
  bool hasPower{};
  double watts{};
  bool distorted{};
  bool cutShort{};
  template <class Visit> void fields(Visit& visit) { visit(startCycle, cycles, launchLatency, codeMissCycles, simulatorInstructions, occupancy, traffic, stalls, counters, hasPower, watts, distorted, cutShort); }
};

struct LaunchFigures {
  static constexpr const char* kName = "LaunchFigures";
  uint64_t launch{};
  uint32_t kernel{};
  std::array<int64_t, 3> grid{};
  std::array<int64_t, 3> block{};
  uint32_t sharedBytes{};
  uint64_t stream{};
  int64_t warpInstructions{};
  int64_t sassInstructions{};
  int64_t ptxPlusInstructions{};
  int64_t ptxInstructions{};
  bool timed{};
  Timing timing{};
  std::vector<SlotCounters> slots{};
  template <class Visit> void fields(Visit& visit) { visit(launch, kernel, grid, block, sharedBytes, stream, warpInstructions, sassInstructions, ptxPlusInstructions, ptxInstructions, timed, timing, slots); }
};

struct StandInProduct {
  static constexpr const char* kName = "StandInProduct";
  Element factors{};
  Element results{};
  template <class Visit> void fields(Visit& visit) { visit(factors, results); }
};

struct StandIn {
  static constexpr const char* kName = "StandIn";
  std::string kernel{};
  std::string ptx{};
  template <class Visit> void fields(Visit& visit) { visit(kernel, ptx); }
};

struct LinkInput {
  static constexpr const char* kName = "LinkInput";
  std::string suffix{};
  std::string contents{};
  template <class Visit> void fields(Visit& visit) { visit(suffix, contents); }
};

struct LinkImages {
  static constexpr const char* kName = "LinkImages";
  std::vector<LinkInput> inputs{};
  template <class Visit> void fields(Visit& visit) { visit(inputs); }
};

struct Linked {
  static constexpr const char* kName = "Linked";
  std::string cubin{};
  std::string complaint{};
  template <class Visit> void fields(Visit& visit) { visit(cubin, complaint); }
};

struct AskRelease {
  static constexpr const char* kName = "AskRelease";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct Release {
  static constexpr const char* kName = "Release";
  int32_t number{};
  template <class Visit> void fields(Visit& visit) { visit(number); }
};

struct PoolRow {
  static constexpr const char* kName = "PoolRow";
  Source source{};
  uint32_t index{};
  uint32_t offset{};
  uint8_t shift{};
  uint32_t keep{};
  uint32_t flip{};
  template <class Visit> void fields(Visit& visit) { visit(source, index, offset, shift, keep, flip); }
};

struct NumberType {
  static constexpr const char* kName = "NumberType";
  uint8_t width{};
  uint8_t padding{};
  uint8_t elements{};
  bool isSigned{};
  uint8_t exponentBits{};
  uint8_t fractionBits{};
  Top top{};
  template <class Visit> void fields(Visit& visit) { visit(width, padding, elements, isSigned, exponentBits, fractionBits, top); }
};

struct Access {
  static constexpr const char* kName = "Access";
  AccessKind kind{};
  Space space{};
  CachePolicy policy{};
  uint8_t bytes{};
  bool wide{};
  bool ordered{};
  bool asynchronous{};
  bool inCluster{};
  template <class Visit> void fields(Visit& visit) { visit(kind, space, policy, bytes, wide, ordered, asynchronous, inCluster); }
};

struct Product {
  static constexpr const char* kName = "Product";
  uint8_t rows{};
  uint16_t depth{};
  bool sparse{};
  uint8_t alignedBits{};
  uint8_t batch{};
  uint8_t scales{};
  bool scalesArePowers{};
  uint8_t step{};
  bool rowsInLanes{};
  bool columnsInLanes{};
  template <class Visit> void fields(Visit& visit) { visit(rows, depth, sparse, alignedBits, batch, scales, scalesArePowers, step, rowsInLanes, columnsInLanes); }
};

struct Lookup {
  static constexpr const char* kName = "Lookup";
  uint8_t axes{};
  bool layered{};
  bool cube{};
  Sampling sampling{};
  uint8_t channel{};
  Boundary boundary{};
  template <class Visit> void fields(Visit& visit) { visit(axes, layered, cube, sampling, channel, boundary); }
};

struct Arrival {
  static constexpr const char* kName = "Arrival";
  bool waits{};
  bool wholeWarp{};
  bool inWarpgroup{};
  Tally tally{};
  template <class Visit> void fields(Visit& visit) { visit(waits, wholeWarp, inWarpgroup, tally); }
};

struct Bulk {
  static constexpr const char* kName = "Bulk";
  Route route{};
  bool multicasts{};
  bool reduces{};
  uint8_t axes{};
  bool gathersPixels{};
  template <class Visit> void fields(Visit& visit) { visit(route, multicasts, reduces, axes, gathersPixels); }
};

struct Fragment {
  static constexpr const char* kName = "Fragment";
  uint8_t halves{};
  uint8_t tiles{};
  template <class Visit> void fields(Visit& visit) { visit(halves, tiles); }
};

struct Modifiers {
  static constexpr const char* kName = "Modifiers";
  NumberType to{};
  NumberType from{};
  NumberType b{};
  NumberType c{};
  Rounding rounding{};
  bool flush{};
  Clamp clamp{};
  bool finite{};
  int8_t scale{};
  bool passesNaN{};
  bool xorSign{};
  bool integral{};
  bool absolute{};
  bool negated{};
  Estimate estimate{};
  Access access{};
  Combination combination{};
  bool countsBytes{};
  bool drops{};
  bool transposes{};
  Product product{};
  Lookup lookup{};
  Arrival arrival{};
  Bulk bulk{};
  Fragment fragment{};
  template <class Visit> void fields(Visit& visit) { visit(to, from, b, c, rounding, flush, clamp, finite, scale, passesNaN, xorSign, integral, absolute, negated, estimate, access, combination, countsBytes, drops, transposes, product, lookup, arrival, bulk, fragment); }
};

struct Operation {
  static constexpr const char* kName = "Operation";
  Op op{};
  uint8_t guard{};
  bool allLanes{};
  int32_t immediate{};
  uint32_t modifiers{};
  std::array<uint16_t, kMaxOperands> operands{};
  template <class Visit> void fields(Visit& visit) { visit(op, guard, allLanes, immediate, modifiers, operands); }
};

struct Slot {
  static constexpr const char* kName = "Slot";
  uint32_t offset{};
  uint32_t operations{};
  uint32_t run{};
  uint8_t lines{};
  std::vector<uint8_t> guards{};
  uint8_t guardOperations{};
  template <class Visit> void fields(Visit& visit) { visit(offset, operations, run, lines, guards, guardOperations); }
};

struct Control {
  static constexpr const char* kName = "Control";
  uint8_t stall{};
  bool yield{};
  uint8_t writeCounter{};
  uint8_t readCounter{};
  uint8_t waitMask{};
  template <class Visit> void fields(Visit& visit) { visit(stall, yield, writeCounter, readCounter, waitMask); }
};

struct WarpgroupWork {
  static constexpr const char* kName = "WarpgroupWork";
  uint32_t passes{};
  uint32_t sharedCycles{};
  template <class Visit> void fields(Visit& visit) { visit(passes, sharedCycles); }
};

struct SourceRegister {
  static constexpr const char* kName = "SourceRegister";
  uint8_t number{};
  uint8_t operand{};
  template <class Visit> void fields(Visit& visit) { visit(number, operand); }
};

struct SlotTiming {
  static constexpr const char* kName = "SlotTiming";
  std::string sass{};
  uint32_t unit{};
  uint32_t bytes{};
  bool scheduled{};
  Control control{};
  bool mistimed{};
  uint32_t constantLine{};
  Kind kind{};
  Power power{};
  Access access{};
  Arrival arrival{};
  WarpgroupWork warpgroup{};
  bool hasAddress{};
  uint8_t addressOperation{};
  uint8_t addressOperand{};
  std::vector<uint32_t> reads{};
  std::vector<uint32_t> writes{};
  std::vector<SourceRegister> sources{};
  std::vector<uint8_t> results{};
  std::vector<uint8_t> kept{};
  template <class Visit> void fields(Visit& visit) { visit(sass, unit, bytes, scheduled, control, mistimed, constantLine, kind, power, access, arrival, warpgroup, hasAddress, addressOperation, addressOperand, reads, writes, sources, results, kept); }
};

struct TraceLine {
  static constexpr const char* kName = "TraceLine";
  std::string start{};
  std::string middle{};
  int64_t immediate{};
  bool commitsGroup{};
  bool awaitsGroups{};
  uint32_t bytes{};
  bool generic{};
  template <class Visit> void fields(Visit& visit) { visit(start, middle, immediate, commitsGroup, awaitsGroups, bytes, generic); }
};

struct Function {
  static constexpr const char* kName = "Function";
  std::string name{};
  uint32_t address{};
  uint64_t end{};
  std::string refusal{};
  uint32_t rows{};
  std::vector<PoolRow> pool{};
  std::vector<Modifiers> modifiers{};
  std::vector<Operation> operations{};
  std::vector<Slot> slots{};
  std::vector<SlotTiming> timings{};
  std::vector<TraceLine> traceLines{};
  std::vector<uint16_t> generalRows{};
  template <class Visit> void fields(Visit& visit) { visit(name, address, end, refusal, rows, pool, modifiers, operations, slots, timings, traceLines, generalRows); }
};

struct Stop {
  static constexpr const char* kName = "Stop";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct Done {
  static constexpr const char* kName = "Done";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct Text {
  static constexpr const char* kName = "Text";
  std::string text{};
  template <class Visit> void fields(Visit& visit) { visit(text); }
};

struct Image {
  static constexpr const char* kName = "Image";
  std::string origin{};
  std::vector<uint8_t> contents{};
  template <class Visit> void fields(Visit& visit) { visit(origin, contents); }
};

struct OpenDevice {
  static constexpr const char* kName = "OpenDevice";
  std::string program{};
  Image firstCode{};
  template <class Visit> void fields(Visit& visit) { visit(program, firstCode); }
};

struct LoadModule {
  static constexpr const char* kName = "LoadModule";
  Image code{};
  template <class Visit> void fields(Visit& visit) { visit(code); }
};

struct FindKernel {
  static constexpr const char* kName = "FindKernel";
  uint32_t module{};
  std::string name{};
  template <class Visit> void fields(Visit& visit) { visit(module, name); }
};

struct DecodeFunction {
  static constexpr const char* kName = "DecodeFunction";
  uint32_t kernel{};
  uint32_t address{};
  template <class Visit> void fields(Visit& visit) { visit(kernel, address); }
};

struct DescribePlace {
  static constexpr const char* kName = "DescribePlace";
  uint32_t kernel{};
  uint32_t address{};
  uint32_t caller{};
  template <class Visit> void fields(Visit& visit) { visit(kernel, address, caller); }
};

struct ChooseLaunch {
  static constexpr const char* kName = "ChooseLaunch";
  uint64_t launch{};
  uint32_t kernel{};
  std::vector<std::string> ranges{};
  template <class Visit> void fields(Visit& visit) { visit(launch, kernel, ranges); }
};

struct Choice {
  static constexpr const char* kName = "Choice";
  bool chosen{};
  template <class Visit> void fields(Visit& visit) { visit(chosen); }
};

struct MakeDirectory {
  static constexpr const char* kName = "MakeDirectory";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct KnownOption {
  static constexpr const char* kName = "KnownOption";
  std::string name{};
  ValueType type{};
  std::string initial{};
  template <class Visit> void fields(Visit& visit) { visit(name, type, initial); }
};

struct ReadOptions {
  static constexpr const char* kName = "ReadOptions";
  std::vector<KnownOption> known{};
  template <class Visit> void fields(Visit& visit) { visit(known); }
};

struct Options {
  static constexpr const char* kName = "Options";
  std::vector<std::string> arguments{};
  template <class Visit> void fields(Visit& visit) { visit(arguments); }
};

struct Notice {
  static constexpr const char* kName = "Notice";
  std::string text{};
  template <class Visit> void fields(Visit& visit) { visit(text); }
};

struct LaunchRejected {
  static constexpr const char* kName = "LaunchRejected";
  std::string kernel{};
  std::string error{};
  template <class Visit> void fields(Visit& visit) { visit(kernel, error); }
};

struct SimulatorVersion {
  static constexpr const char* kName = "SimulatorVersion";
  std::string version{};
  template <class Visit> void fields(Visit& visit) { visit(version); }
};

struct Log {
  static constexpr const char* kName = "Log";
  std::vector<uint8_t> text{};
  template <class Visit> void fields(Visit& visit) { visit(text); }
};

struct Progress {
  static constexpr const char* kName = "Progress";
  uint64_t launch{};
  std::string kernel{};
  uint64_t blocks{};
  uint64_t finishedBlocks{};
  uint64_t cycles{};
  double seconds{};
  template <class Visit> void fields(Visit& visit) { visit(launch, kernel, blocks, finishedBlocks, cycles, seconds); }
};

struct HideProgress {
  static constexpr const char* kName = "HideProgress";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct LimitReached {
  static constexpr const char* kName = "LimitReached";
  template <class Visit> void fields(Visit& visit) { visit(); }
};

struct Failure {
  static constexpr const char* kName = "Failure";
  std::string message{};
  bool withLog{};
  template <class Visit> void fields(Visit& visit) { visit(message, withLog); }
};

struct Piece {
  static constexpr const char* kName = "Piece";
  uint64_t offset{};
  std::vector<uint8_t> bytes{};
  uint32_t target{};
  uint64_t targetOffset{};
  template <class Visit> void fields(Visit& visit) { visit(offset, bytes, target, targetOffset); }
};

struct Section {
  static constexpr const char* kName = "Section";
  uint64_t size{};
  std::vector<Piece> pieces{};
  template <class Visit> void fields(Visit& visit) { visit(size, pieces); }
};

struct Variable {
  static constexpr const char* kName = "Variable";
  std::string name{};
  uint32_t section{};
  uint64_t offset{};
  uint64_t size{};
  template <class Visit> void fields(Visit& visit) { visit(name, section, offset, size); }
};

struct DriverWord {
  static constexpr const char* kName = "DriverWord";
  uint32_t offset{};
  DriverValue value{};
  uint8_t axis{};
  uint64_t addend{};
  uint8_t shift{};
  template <class Visit> void fields(Visit& visit) { visit(offset, value, axis, addend, shift); }
};

struct Unit {
  static constexpr const char* kName = "Unit";
  std::string name{};
  Pipe pipe{};
  Work work{};
  uint32_t latency{};
  uint32_t interval{};
  uint32_t repeat{};
  bool ignoresCounters{};
  template <class Visit> void fields(Visit& visit) { visit(name, pipe, work, latency, interval, repeat, ignoresCounters); }
};

struct Module {
  static constexpr const char* kName = "Module";
  uint32_t id{};
  uint32_t instructionBytes{};
  uint64_t codeBytes{};
  uint64_t sharedWindow{};
  uint64_t localWindow{};
  uint32_t reservedShared{};
  std::vector<Section> sections{};
  std::vector<Variable> variables{};
  std::vector<DriverWord> driverWords{};
  std::vector<Unit> units{};
  std::vector<std::string> ptxFiles{};
  uint32_t remoteLatency{};
  template <class Visit> void fields(Visit& visit) { visit(id, instructionBytes, codeBytes, sharedWindow, localWindow, reservedShared, sections, variables, driverWords, units, ptxFiles, remoteLatency); }
};

struct Parameter {
  static constexpr const char* kName = "Parameter";
  uint32_t offset{};
  uint32_t size{};
  template <class Visit> void fields(Visit& visit) { visit(offset, size); }
};

struct Bank {
  static constexpr const char* kName = "Bank";
  uint32_t number{};
  uint32_t section{};
  template <class Visit> void fields(Visit& visit) { visit(number, section); }
};

struct Kernel {
  static constexpr const char* kName = "Kernel";
  uint32_t id{};
  std::string name{};
  std::string refusal{};
  int32_t arch{};
  int32_t virtualArch{};
  uint32_t address{};
  std::vector<Parameter> parameters{};
  uint32_t parameterBase{};
  uint32_t bank0Bytes{};
  std::vector<Bank> banks{};
  uint32_t registers{};
  uint32_t sharedBytes{};
  uint32_t sharedBase{};
  uint32_t localBytes{};
  uint32_t constantBytes{};
  uint32_t maxThreads{};
  std::array<uint32_t, 3> block{};
  std::array<uint32_t, 3> cluster{};
  uint32_t maxCluster{};
  bool needsCluster{};
  bool isStandIn{};
  uint32_t traceVersion{};
  template <class Visit> void fields(Visit& visit) { visit(id, name, refusal, arch, virtualArch, address, parameters, parameterBase, bank0Bytes, banks, registers, sharedBytes, sharedBase, localBytes, constantBytes, maxThreads, block, cluster, maxCluster, needsCluster, isStandIn, traceVersion); }
};

struct Stretch {
  static constexpr const char* kName = "Stretch";
  int64_t requests{};
  int64_t sectors{};
  int64_t coldSectors{};
  template <class Visit> void fields(Visit& visit) { visit(requests, sectors, coldSectors); }
};

struct LaunchProfile {
  static constexpr const char* kName = "LaunchProfile";
  LaunchFigures figures{};
  std::vector<Stretch> stretches{};
  int64_t longestWarp{};
  uint32_t blocksPerMultiprocessor{};
  bool polls{};
  bool hasWarmCode{};
  template <class Visit> void fields(Visit& visit) { visit(figures, stretches, longestWarp, blocksPerMultiprocessor, polls, hasWarmCode); }
};

struct Checkpoint {
  static constexpr const char* kName = "Checkpoint";
  LaunchFigures figures{};
  bool ended{};
  template <class Visit> void fields(Visit& visit) { visit(figures, ended); }
};

struct Plan {
  static constexpr const char* kName = "Plan";
  int64_t timeUntil{};
  int64_t cycles{};
  template <class Visit> void fields(Visit& visit) { visit(timeUntil, cycles); }
};

struct Properties {
  static constexpr const char* kName = "Properties";
  std::string name{};
  int32_t arch{};
  uint32_t multiprocessors{};
  uint32_t threadsPerMultiprocessor{};
  uint32_t blocksPerMultiprocessor{};
  uint32_t registersPerMultiprocessor{};
  uint32_t registersPerBlock{};
  uint32_t sharedPerMultiprocessor{};
  uint32_t l2Bytes{};
  uint32_t clockKHz{};
  uint32_t memoryClockKHz{};
  uint32_t memoryBusBits{};
  uint32_t concurrentKernels{};
  std::vector<uint32_t> carveOuts{};
  uint32_t reservedShared{};
  uint32_t sharedGranule{};
  bool sharedOptIn{};
  uint32_t registerParts{};
  uint32_t singlesPerDouble{};
  bool syncDepthLimit{};
  uint64_t firstAddress{};
  uint64_t addressBytes{};
  template <class Visit> void fields(Visit& visit) { visit(name, arch, multiprocessors, threadsPerMultiprocessor, blocksPerMultiprocessor, registersPerMultiprocessor, registersPerBlock, sharedPerMultiprocessor, l2Bytes, clockKHz, memoryClockKHz, memoryBusBits, concurrentKernels, carveOuts, reservedShared, sharedGranule, sharedOptIn, registerParts, singlesPerDouble, syncDepthLimit, firstAddress, addressBytes); }
};

struct Stock {
  static constexpr const char* kName = "Stock";
  bool everything{};
  bool pipelines{};
  bool kernelSearch{};
  bool cores{};
  bool crossbar{};
  bool dram{};
  template <class Visit> void fields(Visit& visit) { visit(everything, pipelines, kernelSearch, cores, crossbar, dram); }
};

struct Extras {
  static constexpr const char* kName = "Extras";
  uint32_t blocksInCycle{};
  uint32_t fetchLatency{};
  uint32_t constantLatency{};
  uint32_t hashChannels{};
  uint32_t farLatency{};
  uint32_t uncachedLatency{};
  uint32_t atomicLatency{};
  uint32_t fetchBytes{};
  uint32_t repliesInCycle{};
  uint32_t everyCycle{};
  template <class Visit> void fields(Visit& visit) { visit(blocksInCycle, fetchLatency, constantLatency, hashChannels, farLatency, uncachedLatency, atomicLatency, fetchBytes, repliesInCycle, everyCycle); }
};

struct Settings {
  static constexpr const char* kName = "Settings";
  Properties gpu{};
  uint32_t cores{};
  bool functional{};
  bool ptx{};
  bool scoreboard{};
  bool cold{};
  bool sampled{};
  bool selective{};
  bool counted{};
  bool profile{};
  std::string traceDirectory{};
  std::string bridge{};
  std::string configurationDirectory{};
  std::string filesDirectory{};
  bool logged{};
  Stock stock{};
  Extras extras{};
  template <class Visit> void fields(Visit& visit) { visit(gpu, cores, functional, ptx, scoreboard, cold, sampled, selective, counted, profile, traceDirectory, bridge, configurationDirectory, filesDirectory, logged, stock, extras); }
};

}  // namespace ptxplus::wire

// Tests that are written in C++. Each runs in a process of its own, and ends at its first failure.
#pragma once

#include <cstdint>

bool addTest(const char* name, void (*body)());
#define TEST(name)                                      \
  static void name();                                   \
  static const bool name##Added = addTest(#name, name); \
  static void name()

void expectEqual(int64_t got, int64_t want, const char* text, const char* file, int line);
#define EQUAL(got, want) expectEqual((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
#define TRUE(condition) EQUAL(static_cast<bool>(condition), true)

// Usage: collation_fields libc|icu LOCALE DETERMINISTIC
// Prints seeded text with its ascending and descending fields, as rows of bytea for COPY.
#include <cstdio>
#include <string>
#include <vector>

#include "collation/collator.h"
#include "collation/glibc.h"
#include "collation/icu.h"
#include "collation/texts.h"

namespace {

using namespace schottky;
using namespace schottky::collation;

void print_bytea(ByteView bytes, char end) {
  std::printf("\\\\x");
  for (uint8_t byte : bytes) std::printf("%02x", byte);
  std::putchar(end);
}

template <class Provider>
int print_fields(const Collator<Provider>& collator) {
  test::Texts texts(1);
  std::vector<std::string> list{"", texts.sized(&test::Texts::prose, 20000),
                                texts.sized(&test::Texts::french, 20000)};
  for (int i = 0; i < 50; ++i) {
    for (const auto& kind : test::kAsciiKinds) list.push_back((texts.*kind.kind)());
    for (const auto& kind : test::kOtherKinds) list.push_back((texts.*kind.kind)());
    for (const auto& text : texts.family(test::hostile_pools(), 10)) list.push_back(text);
  }

  std::vector<uint8_t> buffer(1 << 20);
  std::vector<uint8_t> scratch(1 << 20);
  for (const std::string& text : list) {
    Builder builder(buffer);
    collator.add(builder, text, Order::kAscNullsLast, scratch);
    collator.add(builder, text, Order::kDescNullsFirst, scratch);
    if (!builder.ok()) return 1;
    print_bytea(to_bytes(text), '\t');
    print_bytea(builder.key(), '\n');
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto determinism = std::string_view(argv[3]) == "true" ? Determinism::kDeterministic
                                                               : Determinism::kNondeterministic;
  return std::string_view(argv[1]) == "icu"
             ? print_fields(Collator(IcuCollator::open(argv[2]), determinism))
             : print_fields(Collator(GlibcCollator::open(argv[2]), determinism));
}

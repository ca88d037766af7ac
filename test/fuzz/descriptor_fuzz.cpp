// Fuzzes libschottky with damaged descriptors. What follows the first line is a key or values.
#include "fuzz/library_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace schottky;
  const std::string_view input = to_text({data, size});
  const size_t end = std::min(input.find('\n'), size);
  std::optional<library::KeyCodec> codec;
  try {
    codec.emplace(input.substr(0, end));
  } catch (const library::Error& error) {
    test::require(
        error.fault() == library::Fault::kDescriptor || error.fault() == library::Fault::kLimit,
        "a descriptor is refused for another fault");
    return 0;
  }
  test::check_input(*codec, test::Layouts::kAny, input.substr(std::min(end + 1, size)));
  return 0;
}

// Descriptors for tests, and the C interface with strings for its results.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "library/schottky.h"

namespace harness {

using namespace std::string_literals;

inline constexpr const char* kInt = R"({"kind": "int4"})";

inline std::string collated(const std::string& kind, const std::string& provider = "libc",
                            const std::string& locale = "C",
                            const std::string& behaviour = "bytewise") {
  return R"({"kind": ")" + kind + R"(", "collation": {"deterministic": true, "provider": ")" +
         provider + R"(", "locale": ")" + locale + R"(", "behaviour": ")" + behaviour + "\"}}";
}

inline std::string container(const std::string& kind, const std::string& parts) {
  return R"({"kind": ")" + kind + R"(", "parts": [)" + parts + "]}";
}

// Its fields are called a, b and so on, and ascend.
inline std::string descriptor(const std::vector<std::string>& layouts) {
  std::string json = R"({"format": 1, "encoding": "UTF8", "fields": [)";
  for (char name = 'a'; const std::string& layout : layouts) {
    json += R"({"name": ")"s + name++ + R"(", "direction": "asc", "nulls": "last", "layout": )";
    json += layout + "},";
  }
  json.back() = ']';
  return json + '}';
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

// A result, or the status and the message.
inline std::string outcome(schottky_status status, schottky_buffer& result) {
  if (status != SCHOTTKY_OK) {
    EXPECT_EQ(result.data, nullptr);
    return "error " + std::to_string(status) + ": " + schottky_error();
  }
  EXPECT_EQ(result.data[result.size], 0);
  const std::string bytes(result.data, result.data + result.size);
  schottky_free(&result);
  return bytes;
}

class Codec {
 public:
  explicit Codec(const std::string& json)
      : status_(schottky_open(json.data(), json.size(), &codec_)) {}
  Codec(const Codec&) = delete;
  ~Codec() { schottky_close(codec_); }

  schottky_status status() const { return status_; }
  const schottky_codec* get() const { return codec_; }

  std::string encode(const std::string& values) const {
    schottky_buffer key;
    return outcome(schottky_encode(codec_, values.c_str(), &key), key);
  }
  std::string decode(const std::string& key) const {
    schottky_buffer json;
    const auto* bytes = reinterpret_cast<const uint8_t*>(key.data());
    return outcome(schottky_decode(codec_, bytes, key.size(), &json), json);
  }

 private:
  schottky_codec* codec_ = nullptr;
  schottky_status status_;
};

inline testing::AssertionResult fails(const std::string& result, schottky_status status,
                                      const std::string& cause = "") {
  if (result.starts_with("error " + std::to_string(status)) && result.find(cause) != result.npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << result.substr(0, 200);
}

}  // namespace harness

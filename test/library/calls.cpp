// Makes one call of the C interface for each line of its input, and prints a line of what it gave.
//   in:  ID OPERATION ARGUMENT...    out: ID, STATUS, FIRST RESULT or message, SECOND RESULT
// An argument is x and hex, a result is \x and hex, and a NULL argument is a dash. `open` sets the
// codec.
#include <iostream>
#include <optional>
#include <sstream>
#include <vector>

#include "library/schottky.h"

namespace {

using Arguments = std::vector<std::optional<std::string>>;

std::optional<std::string> from_hex(const std::string& word) {
  if (word == "-") return std::nullopt;
  const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
  std::string bytes;
  for (size_t at = 1; at < word.size(); at += 2) {
    bytes += static_cast<char>(16 * digit(word[at]) + digit(word[at + 1]));
  }
  return bytes;
}

std::string to_hex(std::string_view bytes) {
  std::string word = "\\x";
  for (const uint8_t byte : bytes)
    (word += "0123456789abcdef"[byte >> 4]) += "0123456789abcdef"[byte & 15];
  return word;
}

schottky_status call(schottky_codec*& codec, const std::string& operation, const Arguments& given,
                     schottky_buffer* first, schottky_buffer* second) {
  std::vector<const char*> texts;
  for (const auto& argument : given) texts.push_back(argument ? argument->c_str() : nullptr);
  const std::string whole = given.at(0).value_or("");
  const auto* key = reinterpret_cast<const uint8_t*>(whole.data());

  if (operation == "open") {
    schottky_close(codec);
    return schottky_open(whole.data(), whole.size(), &codec);
  }
  if (codec == nullptr) return SCHOTTKY_BAD_DESCRIPTOR;
  if (operation == "encode") return schottky_encode(codec, texts[0], first);
  if (operation == "encode_text")
    return schottky_encode_text(codec, texts.data(), texts.size(), first);
  if (operation == "decode") return schottky_decode(codec, key, whole.size(), first);
  if (operation == "decode_prefix") return schottky_decode_prefix(codec, key, whole.size(), first);
  if (operation == "prefix_bounds") return schottky_prefix_bounds(codec, texts[0], first, second);
  return schottky_bounds(codec, texts[0], texts.at(1), texts.at(2), texts.at(3), first, second);
}

std::string take(schottky_buffer buffer) {
  std::string hex = to_hex({reinterpret_cast<const char*>(buffer.data), buffer.size});
  schottky_free(&buffer);
  return hex;
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  schottky_codec* codec = nullptr;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::string id;
    std::string operation;
    Arguments arguments;
    words >> id >> operation;
    for (std::string word; words >> word;) arguments.push_back(from_hex(word));

    schottky_buffer first = {};
    schottky_buffer second = {};
    const schottky_status status = call(codec, operation, arguments, &first, &second);
    std::cout << id << ',' << status << ','
              << (status == SCHOTTKY_OK ? take(first) : to_hex(schottky_error())) << ','
              << take(second) << '\n';
  }
  schottky_close(codec);
}

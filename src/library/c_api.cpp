// The C interface, which no exception leaves.
#include <cstdio>
#include <cstring>

#include "key_codec.h"
#include "per_thread.h"
#include "schottky.h"

using schottky::to_text;
using namespace schottky::library;

// NOLINTNEXTLINE(readability-identifier-naming): its name in C.
struct schottky_codec : KeyCodec {
  using KeyCodec::KeyCodec;
};

namespace {

static_assert(static_cast<int>(Fault::kDescriptor) == SCHOTTKY_BAD_DESCRIPTOR &&
              static_cast<int>(Fault::kValue) == SCHOTTKY_BAD_VALUE &&
              static_cast<int>(Fault::kKey) == SCHOTTKY_BAD_KEY &&
              static_cast<int>(Fault::kLocale) == SCHOTTKY_BAD_LOCALE &&
              static_cast<int>(Fault::kLimit) == SCHOTTKY_TOO_LARGE);

// Of fixed size, so that even a lack of memory can be reported.
thread_local std::array<char, 1024> last_error;

void fill(schottky_buffer* buffer, std::string_view bytes) {
  *buffer = {new uint8_t[bytes.size() + 1], bytes.size()};
  *std::ranges::copy(bytes, buffer->data).out = 0;
}

// Runs `call(workspace)`, which fills `results`.
schottky_status guarded(std::initializer_list<schottky_buffer*> results, auto call) noexcept {
  const auto fail = [&](Fault fault, const char* message) {
    for (schottky_buffer* result : results) schottky_free(result);
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return static_cast<schottky_status>(fault);
  };
  for (schottky_buffer* result : results) *result = {};
  try {
    call(per_thread<Workspace>());
    return SCHOTTKY_OK;
  } catch (const Error& error) {
    return fail(error.fault(), error.what());
  } catch (const std::exception&) {
    return fail(Fault::kLimit, "out of memory");
  }
}

schottky_status decode(const KeyCodec& codec, schottky::ByteView key, KeyCodec::Extent extent,
                       schottky_buffer* json) {
  return guarded({json}, [&](Workspace& work) {
    auto& text = per_thread<std::string>();
    text.clear();
    codec.append_json(codec.decode(key, work, extent), text);
    fill(json, text);
  });
}

schottky_status give_range(schottky_buffer* start, schottky_buffer* stop, auto make_range) {
  return guarded({start, stop}, [&](Workspace& work) {
    const KeyRange range = make_range(work);
    fill(start, range.start);
    fill(stop, range.stop);
  });
}

}  // namespace

schottky_status schottky_open(const char* json, size_t size, schottky_codec** codec) {
  *codec = nullptr;
  return guarded({},
                 [&](Workspace&) { *codec = new schottky_codec(std::string_view(json, size)); });
}

void schottky_close(schottky_codec* codec) { delete codec; }

const char* schottky_fingerprint(const schottky_codec* codec) {
  return codec->fingerprint().c_str();
}

schottky_status schottky_encode(const schottky_codec* codec, const char* values,
                                schottky_buffer* key) {
  return guarded({key}, [&](Workspace& work) {
    fill(key, to_text(codec->encode(codec->parse_json(values, work), work)));
  });
}

schottky_status schottky_encode_text(const schottky_codec* codec, const char* const* values,
                                     size_t count, schottky_buffer* key) {
  return guarded({key}, [&](Workspace& work) {
    std::vector<std::optional<std::string_view>> texts(count);
    for (size_t i = 0; i < count; ++i) {
      if (values[i] != nullptr) texts[i] = values[i];
    }
    fill(key, to_text(codec->encode(codec->parse_text(texts, work), work)));
  });
}

schottky_status schottky_decode(const schottky_codec* codec, const uint8_t* key, size_t size,
                                schottky_buffer* json) {
  return decode(*codec, {key, size}, KeyCodec::Extent::kWholeKey, json);
}

schottky_status schottky_decode_prefix(const schottky_codec* codec, const uint8_t* key, size_t size,
                                       schottky_buffer* json) {
  return decode(*codec, {key, size}, KeyCodec::Extent::kPrefix, json);
}

schottky_status schottky_prefix_bounds(const schottky_codec* codec, const char* prefix,
                                       schottky_buffer* start, schottky_buffer* stop) {
  return give_range(start, stop, [&](Workspace& work) {
    return codec->bounds(codec->parse_json(prefix, work), work);
  });
}

schottky_status schottky_bounds(const schottky_codec* codec, const char* prefix, const char* low,
                                const char* high, const char* brackets, schottky_buffer* start,
                                schottky_buffer* stop) {
  return give_range(start, stop, [&](Workspace& work) {
    return codec->bounds_json(prefix, low == nullptr ? "null" : low,
                              high == nullptr ? "null" : high,
                              brackets == nullptr ? "[)" : brackets, work);
  });
}

void schottky_free(schottky_buffer* buffer) {
  delete[] buffer->data;
  *buffer = {};
}

const char* schottky_error() { return last_error.data(); }

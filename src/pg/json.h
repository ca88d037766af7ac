// Builds a jsonb value.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/jsonb.h>
#include <utils/numeric.h>
}

namespace schottky::pg {

// Inside an array, and for the outermost value, the key is nullptr. Strings are not copied.
class Json {
 public:
  template <class AddMembers>
  void object(const char* key, AddMembers add_members) {
    open(key, WJB_BEGIN_OBJECT);
    add_members();
    last_ = pushJsonbValue(&state_, WJB_END_OBJECT, nullptr);
  }

  template <class AddElements>
  void array(const char* key, AddElements add_elements) {
    open(key, WJB_BEGIN_ARRAY);
    add_elements();
    last_ = pushJsonbValue(&state_, WJB_END_ARRAY, nullptr);
  }

  // nullptr gives a JSON null.
  void string(const char* key, const char* text) { add(key, string_value(text)); }

  void number(const char* key, int64 number) {
    JsonbValue value = {jbvNumeric, {}};
    value.val.numeric = int64_to_numeric(number);
    add(key, value);
  }

  void boolean(const char* key, bool truth) {
    JsonbValue value = {jbvBool, {}};
    value.val.boolean = truth;
    add(key, value);
  }

  Jsonb* finish() const { return JsonbValueToJsonb(last_); }

 private:
  static JsonbValue string_value(const char* text) {
    JsonbValue value = {text == nullptr ? jbvNull : jbvString, {}};
    value.val.string.val = const_cast<char*>(text);
    value.val.string.len = text == nullptr ? 0 : static_cast<int>(std::strlen(text));
    return value;
  }

  void add_key(const char* key) {
    if (key == nullptr) return;
    JsonbValue name = string_value(key);
    pushJsonbValue(&state_, WJB_KEY, &name);
  }

  void open(const char* key, JsonbIteratorToken token) {
    add_key(key);
    pushJsonbValue(&state_, token, nullptr);
  }

  void add(const char* key, JsonbValue value) {
    add_key(key);
    pushJsonbValue(&state_, key == nullptr ? WJB_ELEM : WJB_VALUE, &value);
  }

  JsonbParseState* state_ = nullptr;
  JsonbValue* last_ = nullptr;
};

}  // namespace schottky::pg

// The codec of a type that maps straight onto one of the kernel's kinds.
#pragma once

#include "flat.h"

namespace schottky::library {

// A form says how a kind is spelled. It has Kind; Held, which is the alternative of Value;
// kExpected, for messages; print(held, out) and parse(scanner). It may have print_json(held, out),
// and needs it unless the JSON is the text in quotes, with nothing to escape.
template <class Form>
class Scalar final : public Codec {
  using K = typename Form::Kind;
  using Held = typename Form::Held;

 public:
  explicit Scalar(Flat form = Flat::kNo) { flat = form; }

 private:
  void write(Writer& out, const Value& value) const override { Plain<K, Held>::write(out, value); }
  Value read(Reader& in, Arena&) const override { return Plain<K, Held>::read(in); }

  void print(const Value& value, std::string& out) const override {
    Form::print(held<Held>(value), out);
  }

  void print_json(const Value& value, std::string& out) const override {
    if constexpr (requires { &Form::print_json; }) {
      Form::print_json(held<Held>(value), out);
    } else {
      print(value, out += '"');
      out += '"';
    }
  }

  Value parse(std::string_view text, Arena&) const override {
    Scanner scanner(text, Form::kExpected);
    const Held value = Form::parse(scanner);
    scanner.require(scanner.done());
    return value;
  }
};

template <class Form>
CodecPointer make_scalar(Flat form = Flat::kNo) {
  return std::make_unique<Scalar<Form>>(form);
}

}  // namespace schottky::library

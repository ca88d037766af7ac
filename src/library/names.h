// The names of a record's columns or a key's fields, as the members of a JSON object.
#pragma once

#include <unordered_map>
#include <utility>

#include "json.h"

namespace schottky::library {

class Names {
 public:
  // A name that is empty or taken gives way to `stem` and the position, counted from 1.
  void add_unique(std::string name, const char* stem) {
    if (name.empty() || positions_.contains(name)) name = stem + std::to_string(names_.size() + 1);
    while (!positions_.emplace(name, names_.size()).second) name += '_';
    std::string& lead = leads_.emplace_back(names_.empty() ? "" : ", ");
    append_json_string(lead, name);
    lead += ": ";
    names_.push_back(name);
  }

  const std::string& operator[](size_t position) const { return names_[position]; }

  // An object of the first `count` names. `print_value(position)` appends each one's value.
  void print(size_t count, std::string& out, auto print_value) const {
    out += '{';
    for (size_t position = 0; position < count; ++position) {
      out += leads_[position];
      print_value(position);
    }
    out += '}';
  }

  // The members of an array as they are, or those of an object in the order of their names, which
  // must be the leading ones.
  std::vector<const Json*> in_order(const Json& container) const {
    const bool by_position = container.is(Json::Type::kArray);
    const size_t count = container.members.size();
    if (by_position && count > names_.size()) {
      throw Error(Fault::kValue, "there are " + std::to_string(count) + " values for " +
                                     std::to_string(names_.size()) + " fields");
    }
    std::vector<const Json*> ordered(by_position ? count : names_.size());
    for (size_t i = 0; i < count; ++i) {
      const Json& member = container.members[i];
      if (std::exchange(ordered[by_position ? i : position_of(member.name)], &member) != nullptr) {
        throw Error(Fault::kValue, "there are two values for " + excerpt(member.name));
      }
    }
    ordered.resize(count);
    for (size_t position = 0; position < ordered.size(); ++position) {
      if (ordered[position] == nullptr) refuse_missing(position);
    }
    return ordered;
  }

  [[noreturn]] void refuse_missing(size_t position) const {
    throw Error(Fault::kValue, "there is no value for " + excerpt(names_[position]));
  }

 private:
  size_t position_of(const std::string& name) const {
    const auto found = positions_.find(name);
    if (found == positions_.end()) throw Error(Fault::kValue, "no field is named " + excerpt(name));
    return found->second;
  }

  std::vector<std::string> names_;
  std::vector<std::string> leads_;  // what comes before each value
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace schottky::library

// Keeps a definition's owner and grants when some of its objects are made anew.
#pragma once

#include "fields/definition.h"

extern "C" {
#include <utils/acl.h>
}

namespace schottky {

class Rights {
 public:
  // As they are now.
  explicit Rights(const fields::Definition& definition);

  // Gives them to the objects that have been made since. A function takes the grants of the one
  // that had its name and number of arguments, or else those of the key function.
  void pass_on_to(const fields::Definition& definition) const;

 private:
  struct Function {
    Oid oid;
    Oid owner;
    const char* name;
    int arguments;
    const Acl* grants;  // nullptr for the default
  };

  static Function read(Oid function);
  const Function& predecessor_of(const Function& function) const;

  Function key_;
  Oid row_type_;
  pg::Vector<Function> functions_;
};

}  // namespace schottky

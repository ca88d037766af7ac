// Splits connection strings and URLs with libpq's parser, without ever quoting them in an error.
#pragma once

#include <map>
#include <string>

namespace schottky::exporter {

// Returns libpq's keywords (host, port, user, password, dbname and so on) that `text` sets.
std::map<std::string, std::string> parse_connection_string(const std::string& text);

}  // namespace schottky::exporter

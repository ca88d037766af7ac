// The command line, read with getopt_long as in PostgreSQL's own tools, which leaves values such
// as `[1,5]` and the empty string alone.
#include "export/options.h"

#include <getopt.h>

#include <cstdio>
#include <span>
#include <string_view>

#include "export/base/text.h"
#include "export/base/url.h"

namespace schottky::exporter {
namespace {

constexpr std::size_t kMaxPrefixSize = 255;
constexpr const char* kSeeHelp = "Try \"schottky-export --help\" for more information.";

constexpr const char* kHelp =
    R"(schottky-export copies rows into a store, under keys that sort as ORDER BY does.

Usage:
  schottky-export [OPTION]... --source=SOURCE --order-by=FIELDS --to=TARGET
  schottky-export [OPTION]... --source=SOURCE --key=EXPRESSION --to=TARGET
  schottky-export [OPTION]... --to=TARGET --scan [VALUE]...

Rows and keys:
  --source=SOURCE        a relation, or a SELECT
  --order-by=FIELDS      the key's fields, as after ORDER BY
  --key=EXPRESSION       instead, a column or call that is a key already
  --value=EXPRESSION     the value: bytea as it is, anything else as text
  --prefix=PREFIX        put this text, or \xHEX, before each key
  --to=TARGET            rocksdb:DIR, lmdb:DIR, file:PATH, - (standard output),
                         valkey://[[USER]:PASSWORD@]HOST[:PORT]/NAME[?db=N],
                         valkeys://... for TLS, or unix:///SOCKET?key=NAME
  --cacert=FILE          with TLS, trust these authorities, not the system's

Modes (the default is a new export):
  --replace              replace the earlier export under this prefix
  --force                with --replace, even if another program has edited it
  --append               add rows with new keys to the earlier export
  --check                list missing, extra and changed rows
  --scan [VALUE]...      print the rows with these leading fields (\N is NULL)
  --hex=BYTES            with --scan, give the start of the key in hex instead
  --limit=COUNT          with --scan, print at most this many rows
  --json                 with --scan, print lines of JSON, and use no server

Keeping an export current:
  --follow               export, then apply the source's changes until stopped
  --slot=NAME            keep this replication slot, and resume from it
  --publication=NAME     use this publication, rather than make one
  --drop-slot            remove the --slot and its publication, then exit

Connection options:
  -d, --dbname=DBNAME    database name, connection string or URL
  -h, --host=HOSTNAME    database server host or socket directory
  -p, --port=PORT        database server port
  -U, --username=NAME    database user name
  -w, --no-password      never prompt for password
  -W, --password         force password prompt

General options:
  -V, --version          output version information, then exit
  -?, --help             show this help, then exit

Example:
  schottky-export --source events --order-by 'account, at DESC, id' \
    --value 'to_jsonb(events)' --to rocksdb:events.db

The exit status is 0 on success, 1 if --check finds differences, and 2 on error.)";

// Only some letters are also short options. The leading colon keeps getopt_long from printing an
// argument that may hold a password.
constexpr const char* kShortOptions = ":d:h:p:U:wWV";
constexpr option kLongOptions[] = {
    {"source", required_argument, nullptr, 's'},
    {"order-by", required_argument, nullptr, 'o'},
    {"key", required_argument, nullptr, 'k'},
    {"cacert", required_argument, nullptr, 'c'},
    {"force", no_argument, nullptr, 'F'},
    {"limit", required_argument, nullptr, 'l'},
    {"follow", no_argument, nullptr, 'f'},
    {"slot", required_argument, nullptr, 'L'},
    {"publication", required_argument, nullptr, 'B'},
    {"drop-slot", no_argument, nullptr, 'D'},
    {"json", no_argument, nullptr, 'j'},
    {"value", required_argument, nullptr, 'v'},
    {"prefix", required_argument, nullptr, 'P'},
    {"to", required_argument, nullptr, 't'},
    {"replace", no_argument, nullptr, 'R'},
    {"append", no_argument, nullptr, 'A'},
    {"check", no_argument, nullptr, 'C'},
    {"scan", no_argument, nullptr, 'S'},
    {"hex", required_argument, nullptr, 'x'},
    {"dbname", required_argument, nullptr, 'd'},
    {"host", required_argument, nullptr, 'h'},
    {"port", required_argument, nullptr, 'p'},
    {"username", required_argument, nullptr, 'U'},
    {"no-password", no_argument, nullptr, 'w'},
    {"password", no_argument, nullptr, 'W'},
    {"version", no_argument, nullptr, 'V'},
    {"help", no_argument, nullptr, 'H'},
    {nullptr, 0, nullptr, 0},
};

std::string hex_argument(std::string_view digits, const std::string& option) {
  if (digits.starts_with("\\x")) digits.remove_prefix(2);
  std::string bytes;
  if (!from_hex(digits, bytes)) throw Error(option + " needs pairs of hex digits", kSeeHelp);
  return bytes;
}

void set_prefix(Options& options, const std::string& text) {
  options.prefix = text.starts_with("\\x") ? hex_argument(text, "--prefix \\x") : text;
  if (options.prefix.size() > kMaxPrefixSize) {
    throw Error("--prefix is longer than " + std::to_string(kMaxPrefixSize) + " bytes");
  }
}

std::uint64_t limit_argument(const char* text) {
  if (const auto limit = parse_number<std::uint64_t>(text)) return *limit;
  throw Error("--limit needs a number of rows", kSeeHelp);
}

// The name of its publication is longer, and must fit too.
std::string slot_argument(const char* text) {
  constexpr std::size_t kMaxSize = 54;
  std::string name = lowercase(text);
  if (name.empty() || name.size() > kMaxSize ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw Error("--slot needs a name of at most " + std::to_string(kMaxSize) +
                " letters, digits and underscores");
  }
  return name;
}

void set_mode(Options& options, Mode mode) {
  if (options.mode != Mode::kCreate && options.mode != mode) {
    throw Error("give only one of --replace, --append, --check and --scan, or --drop-slot",
                kSeeHelp);
  }
  options.mode = mode;
}

// As in psql, a connection string overrides the other options.
void set_database(Login& login, const std::string& text) {
  if (text.find('=') == std::string::npos && text.find("://") == std::string::npos) {
    if (!text.empty()) login.settings["dbname"] = text;
    return;
  }
  for (const auto& [keyword, value] : parse_connection_string(text)) {
    login.settings[keyword] = value;
  }
}

// `word` is the last one that getopt_long has finished with.
Error bad_option(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (optopt == 0) return Error("unrecognized option " + name, kSeeHelp);
  for (const option& flag : std::span(kLongOptions, std::size(kLongOptions) - 1)) {
    if (flag.val == optopt && name == std::string("--") + flag.name) {
      return Error(name + " takes no =VALUE", kSeeHelp);
    }
  }
  return Error(std::string("unrecognized option -") + static_cast<char>(optopt),
               "If it is a value for --scan, put -- before the values.");
}

// A follower's own command line can be given --check or --drop-slot as it is.
void check_following(const Options& options) {
  if (options.follows && (options.mode == Mode::kAppend || options.mode == Mode::kScan)) {
    throw Error("--follow does not go with --append or --scan", kSeeHelp);
  }
  if (options.mode == Mode::kDropSlot) {
    if (options.slot.empty()) throw Error("--drop-slot needs --slot NAME", kSeeHelp);
  } else if (!options.follows && !(options.slot.empty() && options.publication.empty())) {
    throw Error("only --follow takes --slot or --publication", kSeeHelp);
  }
}

void check_combination(const Options& options) {
  check_following(options);
  if (options.mode == Mode::kDropSlot) return;
  const bool has_query =
      !options.source.empty() || !options.order_by.empty() || !options.key.empty() || options.value;
  if (options.mode == Mode::kScan) {
    if (has_query) throw Error("--scan takes no --source, --order-by, --key or --value", kSeeHelp);
    if (!options.leading_values.empty() && !options.leading_bytes.empty()) {
      throw Error("--scan takes either values or --hex", kSeeHelp);
    }
  } else if (!options.leading_values.empty() || !options.leading_bytes.empty()) {
    throw Error("only --scan takes --hex, or arguments without an option",
                "Quote SQL as one argument, and put --to before the target.");
  } else if (options.as_json) {
    throw Error("only --scan takes --json", "To store JSON, say --value 'to_jsonb(t)'.");
  } else if (options.limit != kNoLimit) {
    throw Error("only --scan takes --limit", "To export fewer rows, put a LIMIT in --source.");
  } else if (options.source.empty() || (options.order_by.empty() && options.key.empty())) {
    throw Error("--source and either --key or --order-by are required", kSeeHelp);
  } else if (!options.order_by.empty() && !options.key.empty()) {
    throw Error("give only one of --order-by and --key", kSeeHelp);
  }
  if (options.is_forced && options.mode != Mode::kReplace) {
    throw Error("only --replace takes --force", kSeeHelp);
  }
  if (options.target.url.empty()) throw Error("--to is required", kSeeHelp);
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  std::string database;
  const auto answer = [](const char* text) {
    std::puts(text);
    return std::nullopt;
  };
  for (int code = 0; (code = getopt_long(argc, argv, kShortOptions, kLongOptions, nullptr)) >= 0;) {
    switch (code) {
      case 's': options.source = optarg; break;
      case 'o': options.order_by = optarg; break;
      case 'v': options.value = optarg; break;
      case 'P': set_prefix(options, optarg); break;
      case 't': options.target.url = optarg; break;
      case 'k': options.key = optarg; break;
      case 'c': options.target.ca_file = optarg; break;
      case 'F': options.is_forced = true; break;
      case 'f': options.follows = true; break;
      case 'L': options.slot = slot_argument(optarg); break;
      case 'B': options.publication = optarg; break;
      case 'D': set_mode(options, Mode::kDropSlot); break;
      case 'j': options.as_json = true; break;
      case 'l': options.limit = limit_argument(optarg); break;
      case 'R': set_mode(options, Mode::kReplace); break;
      case 'A': set_mode(options, Mode::kAppend); break;
      case 'C': set_mode(options, Mode::kCheck); break;
      case 'S': set_mode(options, Mode::kScan); break;
      case 'x': options.leading_bytes = hex_argument(optarg, "--hex"); break;
      case 'd': database = optarg; break;
      case 'h': options.login.settings["host"] = optarg; break;
      case 'p': options.login.settings["port"] = optarg; break;
      case 'U': options.login.settings["user"] = optarg; break;
      case 'w': options.login.prompt = Prompt::kNever; break;
      case 'W': options.login.prompt = Prompt::kAlways; break;
      case 'V': return answer("schottky-export (schottky) " SCHOTTKY_VERSION);
      case 'H': return answer(kHelp);
      case ':': throw Error(std::string(argv[optind - 1]) + " needs an argument", kSeeHelp);
      default:
        if (optopt == '?') return answer(kHelp);
        throw bad_option(argv[optind - 1]);
    }
  }
  for (const std::string value : std::span(argv + optind, argv + argc)) {
    options.leading_values.push_back(value == "\\N" ? std::nullopt : std::optional(value));
  }
  set_database(options.login, database);
  check_combination(options);
  return options;
}

}  // namespace schottky::exporter

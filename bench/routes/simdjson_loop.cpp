// The job of json_lines.yaml with no engine: parse each line, and write the large orders.
// It shows how much of Caravan's time is the engine's.

#include <fcntl.h>
#include <simdjson.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

constexpr size_t kBlock = 1 << 18;  // No line of the benchmark is longer.

void check(bool ok, const char* what) {
  if (ok) return;
  std::perror(what);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  check(argc == 3, "usage: simdjson_loop IN OUT");
  const int in = open(argv[1], O_RDONLY);
  const int out = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0644);
  check(in >= 0 && out >= 0, "open");

  simdjson::dom::parser parser;
  std::string block(kBlock + simdjson::SIMDJSON_PADDING, '\0');
  std::string kept;
  size_t carried = 0;
  for (ssize_t got; (got = read(in, &block[carried], kBlock - carried)) != 0;) {
    check(got > 0, "read");
    std::string_view rest(block.data(), carried + got);
    for (size_t end; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1)) {
      const double total = parser.parse(rest.data(), end, /*realloc_if_needed=*/false)["total"];
      if (total >= 500) kept += rest.substr(0, end + 1);
    }
    check(write(out, kept.data(), kept.size()) == std::ssize(kept), "write");
    kept.clear();
    carried = rest.size();
    std::char_traits<char>::move(block.data(), rest.data(), carried);
  }
  check(fdatasync(out) == 0, "sync");
}

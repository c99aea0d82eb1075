// The routes of copy.yaml and posts.yaml, in C++.
//
//   example-search-routes PORT FROM TO    Copies an index.
//   example-search-routes PORT TO         Indexes the JSON posts on standard input.

#include <cstdio>

#include "caravan/caravan.h"

using namespace caravan;
using namespace std::chrono_literals;

namespace {

void copy_index(RouteBuilder& routes, const std::string& cluster, const std::string& from,
                const std::string& to) {
  routes.from(cluster + "&operation=SCAN_SCROLL&scrollSize=10&indexName=" + from)
      .aggregate(constant(true), "#class:BulkReindexStrategy")
      .completion_size(1000)
      .force_completion_on_stop()
      .completion_timeout(1s)
      .to(cluster + "&operation=BULK_INDEX&preserveIds=true&indexName=" + to);
}

void index_posts(RouteBuilder& routes, const std::string& cluster, const std::string& to) {
  routes.from("stream:in").to("jms:test.TwitterQueue");

  routes.from("jms:test.TwitterQueue")
      .unmarshal("json")
      .marshal("json")
      .aggregate(constant(true), "#class:BulkIndexStrategy")
      .completion_size(1000)
      .force_completion_on_stop()
      .to(cluster + "&operation=BULK_INDEX&indexName=" + to);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4)
    throw Error(Code::bad_config, "usage: example-search-routes PORT [FROM] TO");
  const std::string cluster = std::string("eshttp://elasticsearch?ip=localhost&port=") + argv[1];
  Context context;
  context.add_routes([&](RouteBuilder& routes) {
    argc == 4 ? copy_index(routes, cluster, argv[2], argv[3])
              : index_posts(routes, cluster, argv[2]);
  });
  return context.run().ok() ? 0 : 1;
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.describe().c_str());
  return 2;
}

#include "clients/search/scan.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/timer.h"

namespace caravan::search {
namespace {

std::pair<int64_t, int64_t> major_and_minor(std::string_view version) {
  auto parts = split(version, '.');
  parts.resize(2);
  return {parse_integer(parts[0]).value_or(0), parse_integer(parts[1]).value_or(0)};
}

int64_t number_in(const Value& value) { return value.is_number() ? value.to_integer() : 0; }

}  // namespace

void check_shards(const Value& reply) {
  if (reply["timed_out"] == Value(true))
    throw Error(Code::corrupt, "the search timed out on the server");
  const Value shards = reply["_shards"];
  const int64_t answered = number_in(shards["successful"]) + number_in(shards["skipped"]);
  if (number_in(shards["failed"]) == 0 && answered >= number_in(shards["total"])) return;
  Value first;
  if (shards["failures"].is_list()) shards["failures"].items()->next(first);
  throw error(Code::corrupt, "only {} of {} shards answered{}", number_in(shards["successful"]),
              number_in(shards["total"]), first.is_null() ? "" : ": " + reason_of(first["reason"]));
}

// A point in time is of use only with the _shard_doc order, which came later.
Task<> Scan::begin() {
  Way way = Way::scroll;
  if (options_.repeats_pages) {
    // A login may lack the right to ask, and a scroll will do.
    const http::Response about = co_await client_.send({"GET", "/"});
    const Value version = about.ok() ? parse(about)["version"] : Value();
    const bool is_opensearch = version["distribution"].view() == "opensearch";
    const auto least = is_opensearch ? major_and_minor("3.3") : major_and_minor("7.12");
    if (major_and_minor(version["number"].view()) >= least)
      way = is_opensearch ? Way::opensearch_pit : Way::elasticsearch_pit;
  }
  if (way != Way::scroll) {
    const bool is_opensearch = way == Way::opensearch_pit;
    const http::Response opened = co_await client_.send(
        {"POST",
         fmt::format(
             "{}/{}keep_alive={}ms", path(options_.index),
             is_opensearch ? "_search/point_in_time?allow_partial_pit_creation=false&" : "_pit?",
             options_.keep_alive.count())});
    if (opened.ok()) cursor_ = parse(opened)[is_opensearch ? "pit_id" : "id"].view();
    if (cursor_.empty()) way = Way::scroll;
  }
  way_ = way;
}

Request Scan::page_request() const {
  const std::string keep_alive = fmt::format("{}ms", options_.keep_alive.count());
  if (way_ == Way::scroll && total_) {
    // Asking for a scroll's page twice would skip one.
    return {"POST", "/_search/scroll", Map{{"scroll", keep_alive}, {"scroll_id", cursor_}}, false,
            false};
  }
  Map body = options_.request;
  body.set("size", options_.page_size);
  body.set("track_total_hits", !total_);
  const std::string search = "/_search?allow_partial_search_results=false";
  if (body["sort"].is_null()) body.set("sort", List{way_ == Way::scroll ? "_doc" : "_shard_doc"});
  if (way_ == Way::scroll)
    return {"POST", path(options_.index) + search + "&scroll=" + keep_alive, body};
  body.set("pit", Map{{"id", cursor_}, {"keep_alive", keep_alive}});
  if (!after_.is_null()) body.set("search_after", after_);
  return {"POST", search, body};
}

std::vector<Hit> Scan::accept(const http::Response& response) {
  if (!response.ok()) throw refusal(response);
  std::vector<Hit> hits;
  const Value page = parse_page(response.body, hits);
  if (const Value id = page[way_ == Way::scroll ? "_scroll_id" : "pit_id"]; id.is_text())
    cursor_ = id.view();
  check_shards(page);
  if (!total_) total_ = page["total"]["value"].to_integer();
  seen_ += hits.size();
  if (hits.empty() && seen_ < *total_)
    throw error(Code::corrupt, "the hits ended after {} of {}", seen_, *total_);
  if (!hits.empty() && way_ != Way::scroll) after_ = Value::from_json(hits.back().sort).compact();
  return hits;
}

Task<std::vector<Hit>> Scan::next() {
  if (total_ && seen_ >= *total_) co_return std::vector<Hit>();
  if (way_ == Way::undecided) co_await begin();
  const Request request = page_request();
  const http::Response response = co_await client_.send(request);
  try {
    co_return accept(response);
  } catch (const Error& failure) {
    if (request.repeatable || failure.code() != Code::unavailable) throw;
    throw Error(Code::unknown_outcome, failure.message());
  }
}

Task<> Scan::close() {
  if (cursor_.empty()) co_return;
  const std::string id = std::exchange(cursor_, {});
  Request request{"DELETE", "/_search/scroll", Map{{"scroll_id", List{id}}}};
  if (way_ == Way::elasticsearch_pit) request = {"DELETE", "/_pit", Map{{"id", id}}};
  if (way_ == Way::opensearch_pit)
    request = {"DELETE", "/_search/point_in_time", Map{{"pit_id", List{id}}}};
  try {
    co_await with_deadline(client_.call(request), 2s, Error(Code::timeout, "no reply"));
  } catch (const Error& failure) {
    log::debug("search", "cannot close a search: {}", failure.message());
  }
}

}  // namespace caravan::search

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "clients/search/index_url.h"
#include "clients/search/reindex/ends.h"
#include "clients/search/scan.h"
#include "io/http/url.h"

namespace caravan::search {
namespace {

constexpr size_t page_bytes = size_t{512} << 10;

// Settings that describe one index's own history, place or state.
bool belongs_to_original(std::string_view setting) {
  constexpr std::string_view prefixes[] = {"index.uuid",          "index.creation_date",
                                           "index.provided_name", "index.version.",
                                           "index.history.",      "index.routing.allocation.",
                                           "index.blocks.",       "index.resize.",
                                           "index.shrink.",       "index.verified_",
                                           "index.lifecycle.",    "index.plugins.",
                                           "index.opendistro.",   "index.replication.",
                                           "index.remote_store.", "index.store.snapshot.",
                                           "index.frozen"};
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return setting.starts_with(prefix); });
}

Value definition_of(const Value& index) {
  Map settings;
  for (const auto& [name, value] : index["settings"].to_map()) {
    if (!belongs_to_original(name)) settings.set(name, value);
  }
  return Map{{"mappings", index["mappings"]}, {"settings", settings}};
}

// An index, or whatever else its name stands for, on some cluster.
class Index {
 public:
  explicit Index(const ReindexOptions::End& end) : Index(IndexUrl(end.place, end.client)) {}

  // By their own names; empty if there is none.
  Task<Map> describe() {
    const http::Response response =
        co_await client.send({"GET", path(name) + "?flat_settings=true"});
    if (response.status == 404) co_return Map();
    if (!response.ok()) throw refusal(response);
    co_return parse(response).to_map();
  }

  static std::string identity(const Map& indices) {
    std::vector<std::string> ids;
    for (const auto& [name, index] : indices)
      ids.push_back(name.str() + "/" + index["settings"]["index.uuid"].to_string());
    std::ranges::sort(ids);
    return join(ids, ",");
  }

  // A login that may only read cannot refresh, so that is let fail.
  Task<uint64_t> count(Value query) {
    co_await client.send({"POST", path(name) + "/_refresh"});
    const Value reply =
        co_await client.call({"POST", path(name) + "/_count", Map{{"query", query}}});
    check_shards(reply);
    co_return reply["count"].to_integer();
  }

  Client client;
  std::string name;
  std::string shown;

 private:
  explicit Index(const IndexUrl& url) : client(url.client), name(url.name), shown(url.shown) {}
};

Value everything() { return Map{{"match_all", Map()}}; }

class ScannedPages final : public Source::Pages {
 public:
  ScannedPages(Client& client, ScanOptions options) : scan_(client, std::move(options)) {}

  Task<std::optional<Page>> next() override {
    Page page{co_await scan_.next()};
    if (page.hits.empty()) co_return std::nullopt;
    std::erase_if(page.hits, [&](const Hit& hit) {
      if (hit.source.empty())
        page.faults.push_back(
            error(Code::bad_message, "document '{}' has no stored _source", printable(hit.id)));
      return hit.source.empty();
    });
    co_return page;
  }
  Task<> close() override { return scan_.close(); }

 private:
  Scan scan_;
};

class IndexSource final : public Source {
 public:
  explicit IndexSource(const ReindexOptions& options)
      : index_(options.from),
        query_(options.query.empty() ? everything() : parse_query(options.query)) {
    name = index_.shown;
  }

  Task<Survey> survey() override {
    const Map indices = co_await index_.describe();
    if (indices.empty()) throw Error(Code::bad_message, "there is no such index");
    Survey survey{Index::identity(indices), definition_of(indices.begin()->value),
                  co_await count()};
    for (const auto& [unused, index] : indices) {
      const Value shards = index["settings"]["index.number_of_shards"];
      survey.shards += shards.is_null() ? 1 : shards.to_integer();
      if (index["mappings"] != survey.definition["mappings"]) survey.definition = {};
    }

    // The newest documents give both the greatest position and a size for the pages.
    const http::Response sampled = co_await index_.client.send(
        {"POST", path(index_.name) + "/_search",
         Map{{"query", query_}, {"size", 16}, {"sort", List{Map{{"_seq_no", "desc"}}}}}});
    std::vector<Hit> newest;
    if (sampled.ok()) parse_page(sampled.body, newest);
    if (!newest.empty()) {
      survey.positions =
          std::max<int64_t>(Value::from_json(newest[0].sort).to_list()[0].to_integer() + 1, 0);
      page_size_ = std::clamp<size_t>(page_bytes * newest.size() / sampled.body.size(), 1, 1000);
    }
    for (const auto& [unused, index] : indices) {
      if (const Value most = index["settings"]["index.max_result_window"]; !most.is_null())
        page_size_ = std::min<size_t>(page_size_, most.to_integer());
    }
    co_return survey;
  }

  Task<uint64_t> count() override { return index_.count(query_); }

  // A slice is cheap to begin again, so a scroll serves as well as a point in time.
  std::unique_ptr<Pages> read(Slice slice, size_t largest_page, const IdMaker& /*ids*/) override {
    Map range;
    if (slice.from > 0) range.set("gte", slice.from);
    if (slice.to) range.set("lt", *slice.to);
    List filters{query_};
    if (!range.empty()) filters.push_back(Map{{"range", Map{{"_seq_no", range}}}});
    return std::make_unique<ScannedPages>(
        index_.client, ScanOptions{.index = index_.name,
                                   .request = {{"query", Map{{"bool", Map{{"filter", filters}}}}}},
                                   .page_size = std::min(page_size_, largest_page),
                                   .repeats_pages = false});
  }

 private:
  Index index_;
  Value query_;
  size_t page_size_ = 500;
};

class IndexTarget final : public Target {
 public:
  explicit IndexTarget(const ReindexOptions& options)
      : index_(options.to), alias_(options.alias), writer_(index_.client, options.bulk) {
    name = index_.shown;
  }

  Task<std::string> identity() override { co_return Index::identity(co_await index_.describe()); }

  Task<> create(Value definition) override {
    co_await index_.client.call({"PUT", path(index_.name), definition, false, false});
  }

  Task<std::vector<Error>> write(std::vector<Hit> hits) override {
    struct Tally {
      size_t unsettled = 0;
      std::vector<Error> refused;
      Signal settled;
    };
    const auto tally = std::make_shared<Tally>();
    const Bytes index(index_.name);
    for (Hit& hit : std::exchange(hits, {})) {
      try {
        writer_.submit({.index = index,
                        .id = std::move(hit.id),
                        .routing = std::move(hit.routing),
                        .document = std::move(hit.source)},
                       [tally](const Written& written) {
                         if (written.error) tally->refused.push_back(*written.error);
                         if (--tally->unsettled == 0) tally->settled.wake_all();
                       });
        ++tally->unsettled;
      } catch (const Error& failure) {
        tally->refused.push_back(failure.during("a document is left out"));
      }
    }
    while (tally->unsettled > 0) co_await tally->settled.wait();
    co_return std::move(tally->refused);
  }

  Task<uint64_t> count() override { return index_.count(everything()); }

  // One request, so that the alias never names both indices or neither. It keeps its filter.
  Task<> publish() override {
    if (alias_.empty()) co_return;
    const http::Response found = co_await index_.client.send({"GET", "/_alias" + path(alias_)});
    if (!found.ok() && found.status != 404) throw refusal(found);
    List actions;
    Map added;
    for (const auto& [holder, aliases] : found.ok() ? parse(found).to_map() : Map()) {
      const Value held = aliases["aliases"][alias_];
      if (held.is_null()) continue;
      if (added["is_write_index"] != Value(true)) added = held.to_map();
      if (holder != std::string_view(index_.name))
        actions.push_back(Map{{"remove", Map{{"index", Value::text(holder)}, {"alias", alias_}}}});
    }
    added.set_all({{"index", index_.name}, {"alias", alias_}});
    actions.push_back(Map{{"add", added}});
    co_await index_.client.call({"POST", "/_aliases", Map{{"actions", actions}}});
  }

 private:
  Index index_;
  std::string alias_;
  BulkWriter writer_;
};

}  // namespace

std::unique_ptr<Source> index_source(const ReindexOptions& options) {
  return std::make_unique<IndexSource>(options);
}

std::unique_ptr<Target> index_target(const ReindexOptions& options) {
  return std::make_unique<IndexTarget>(options);
}

}  // namespace caravan::search

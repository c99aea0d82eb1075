#include "components/cassandra/cell_reader.h"

namespace caravan::cassandra {
namespace {

constexpr size_t most_bytes_a_poll = size_t{8} << 20;
// Beyond this many failed cells, they are forgotten, and so tried again.
constexpr size_t most_remembered = 200'000;

}  // namespace

CellReader::CellReader(CellEndpoint endpoint, PollOptions options)
    : endpoint_(std::move(endpoint)),
      options_(std::move(options)),
      families_(endpoint_.client->session, endpoint_.creates_tables) {}

Task<> CellReader::check() {
  co_await endpoint_.client->session.connect();
  if (!options_.strategy && !options_.polling) co_await open(endpoint_.fixed);
}

Task<CellReader::SourcePtr> CellReader::open(const Selection& cells) {
  cql::Session& session = endpoint_.client->session;
  const auto family = co_await families_.get(cells);
  const bool has_tokens = !session.nodes().at(0).tokens.empty();
  cql::Sweep sweep(session, family->select_query(), family->restrictions(cells, has_tokens),
                   endpoint_.options.consistency, endpoint_.options.timeout);
  co_return std::make_shared<Source>(Source{cells, family, std::move(sweep)});
}

Task<> CellReader::begin_pass() {
  const std::vector<Selection> chosen =
      options_.strategy ? options_.strategy->select(endpoint_.fixed) : std::vector{endpoint_.fixed};
  std::map<std::string, SourcePtr> sources;
  std::deque<SourcePtr> ahead;
  for (const Selection& cells : chosen) {
    const std::string identity = identity_of(cells);
    if (sources.contains(identity)) continue;
    SourcePtr source = sources_.contains(identity) ? sources_[identity] : nullptr;
    if (!source) source = co_await open(cells);
    source->sweep.rewind();
    ahead.push_back(sources[identity] = source);
  }
  sources_ = std::move(sources);
  ahead_ = std::move(ahead);
  if (given_.size() > most_remembered) given_.clear();
}

Task<std::vector<Found>> CellReader::poll() {
  std::vector<Found> found;
  const auto most = static_cast<size_t>(options_.most_messages);
  size_t bytes = 0;
  int keys = 0;
  for (bool began_pass = false; found.size() < most && bytes < most_bytes_a_poll;) {
    if (!waiting_.empty()) {
      const Value& key = waiting_.front().exchange.headers[key_header];
      const bool is_new = found.empty() || key != found.back().exchange.headers[key_header];
      if (is_new && ++keys > options_.most_keys) break;
      bytes += waiting_.front().exchange.body.weight();
      found.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
    } else if (!ahead_.empty()) {
      try {
        co_await read_page(most - found.size());
      } catch (const Error&) {
        if (found.empty()) throw;
        break;  // The next poll meets the failure again.
      }
    } else if (found.empty() && !std::exchange(began_pass, true)) {
      co_await begin_pass();
    } else {
      break;
    }
  }
  co_return found;
}

Task<> CellReader::read_page(size_t most) {
  // Only a read that begins after a delete has ended is sure not to see the cell.
  for (const std::string& identity : std::exchange(released_, {})) given_.erase(identity);
  Source& source = *ahead_.front();
  const auto page = std::make_shared<const cql::Result>(co_await source.sweep.next(most));
  for (size_t row = 0; row < page->size(); ++row) {
    if (!page->cells(row)[source.family->depth()]) continue;  // A row without a value is no cell.
    Found cell = found_in(source, page, row);
    if (given_.insert(cell.identity).second) waiting_.push_back(std::move(cell));
  }
  if (source.sweep.at_end()) ahead_.pop_front();
}

Found CellReader::found_in(const Source& source, const std::shared_ptr<const cql::Result>& page,
                           size_t row) {
  const size_t depth = source.family->depth();
  Selection cell = source.cells;
  cell.key = page->value(row, 0);
  if (source.family->is_super()) cell.supercolumn = page->value(row, 1);
  cell.column = page->value(row, depth - 1);
  Found found{{.body = page->value(row, depth)},
              [this, family = source.family, page, row] { return remove(family, page, row); },
              identity_of(cell).append(page->cells(row)[depth + 1].value_or(""))};
  describe_cell(found.exchange.headers, cell);
  return found;
}

// A tombstone hides only what is no newer than itself. This one has the cell's own timestamp, so
// an overwrite survives, and a later pass finds it.
Task<> CellReader::remove(std::shared_ptr<const Family> family,
                          std::shared_ptr<const cql::Result> page, size_t row) {
  cql::Session& session = endpoint_.client->session;
  cql::Statement statement(co_await session.prepare(family->delete_query()));
  const auto cells = page->cells(row);
  statement.add_raw(cells.back());
  for (const cql::Cell name : cells.first(family->depth())) statement.add_raw(name);
  co_await session.execute(statement, endpoint_.options);
}

}  // namespace caravan::cassandra

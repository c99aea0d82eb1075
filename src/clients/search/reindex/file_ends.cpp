// A backup is FILE, with one hit a line, and FILE.index.json, with the mappings and settings.

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "clients/search/reindex/checkpoint.h"
#include "clients/search/reindex/ends.h"
#include "io/files.h"
#include "io/loop.h"

namespace caravan::search {
namespace {

constexpr size_t page_bytes = size_t{512} << 10;
constexpr size_t longest_line = size_t{128} << 20;
constexpr const char* index_hint = "an index is written as http://HOST:PORT/INDEX";

std::string definition_path(const std::string& file) { return file + ".index.json"; }

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

// The lines of a file that are not blank.
class Lines {
 public:
  explicit Lines(const std::string& path) {
    Descriptor file = files::open(path, O_RDONLY);
    const auto size = static_cast<uint64_t>(::lseek(file.get(), 0, SEEK_END));
    reader_ = files::content(std::move(file), size, path).read();
  }

  // Nothing at the end, or once `limit` lines are behind.
  std::optional<Bytes> next(uint64_t limit = UINT64_MAX) {
    while (number_ < limit) {
      std::optional<Bytes> line = next_raw();
      if (!line) break;
      if (number_++ == 0 && line->view().starts_with("\xEF\xBB\xBF")) line = line->slice(3);
      if (const std::string_view text = trim(*line); !text.empty()) return line->slice(text);
    }
    return std::nullopt;
  }
  uint64_t number() const { return number_; }
  uint64_t count_rest() {
    uint64_t count = 0;
    while (next()) ++count;
    return count;
  }

 private:
  std::optional<Bytes> next_raw() {
    std::string partial;
    for (;;) {
      if (const size_t end = rest_.view().find('\n'); end != std::string_view::npos) {
        Bytes line = std::exchange(rest_, rest_.slice(end + 1)).slice(0, end);
        return partial.empty() ? std::move(line) : Bytes(std::move(partial.append(line.view())));
      }
      partial += rest_.view();
      if (partial.size() > longest_line)
        throw error(Code::bad_message, "line {} is over the limit of {} MiB", number_ + 1,
                    longest_line >> 20);
      rest_ = reader_->next();
      if (rest_.empty())
        return partial.empty() ? std::nullopt : std::optional(Bytes(std::move(partial)));
    }
  }

  std::unique_ptr<Reader> reader_;
  Bytes rest_;
  uint64_t number_ = 0;
};

// Read line by line, such files would give a few stray documents and a flood of errors.
void refuse_other_formats(std::string_view first_line) {
  const auto refuse = [](std::string_view what, std::string hint) {
    throw error(Code::bad_config, "it is {}, not one JSON object a line", what)
        .hint(std::move(hint));
  };
  if (first_line.starts_with("\x1F\x8B")) refuse("packed with gzip", "unpack it first");
  if (first_line.find('\0') != std::string_view::npos)
    refuse("UTF-16 or binary", "save it as UTF-8");
  if (first_line.starts_with('[')) refuse("a JSON array", "convert it with: jq -c '.[]'");
  if (first_line == "{") refuse("indented JSON", "convert it with: jq -c .");
  if (first_line.find("}\r{") != std::string_view::npos)
    refuse("broken by carriage returns alone", "save it with line feeds");
  for (const char* action : {R"({"index":{"_i)", R"({"index":{}})", R"({"create":{"_i)"}) {
    std::string packed(first_line.substr(0, 64));
    std::erase(packed, ' ');
    if (packed.starts_with(action))
      refuse("the body of a _bulk request", "remove its action lines");
  }
}

class LinePages final : public Source::Pages {
 public:
  LinePages(Lines& lines, uint64_t end, size_t largest, const IdMaker& ids)
      : lines_(lines), end_(end), largest_(largest), ids_(ids) {}

  Task<std::optional<Page>> next() override {
    co_await breathe();
    Page page;
    for (size_t bytes = 0;
         bytes < page_bytes && page.hits.size() + page.faults.size() < largest_;) {
      const std::optional<Bytes> line = lines_.next(end_);
      if (!line) break;
      bytes += line->size();
      try {
        page.hits.push_back(hit_in(*line));
      } catch (const Error& failure) {
        page.faults.push_back(failure.during(fmt::format("line {}", lines_.number())));
      }
    }
    if (page.hits.empty() && page.faults.empty()) co_return std::nullopt;
    co_return page;
  }

 private:
  // A line without _source is a document by itself.
  Hit hit_in(const Bytes& line) const {
    const Bytes text = object_text(Value::text(line));
    Hit hit = parse_hit(text);
    if (hit.source.empty()) hit = {.source = text};
    if (!hit.source.view().starts_with('{'))
      throw Error(Code::bad_message, "_source is not an object");
    if (hit.id.empty()) hit.id = ids_.id(lines_.number());
    return hit;
  }

  Lines& lines_;
  uint64_t end_;
  size_t largest_;
  const IdMaker& ids_;
};

class FileSource final : public Source {
 public:
  explicit FileSource(const std::string& path) { name = files::absolute(path); }

  Task<Survey> survey() override {
    const auto status = status_of(name);
    if (!status || !S_ISREG(status->st_mode)) {
      throw Error(Code::bad_config, status ? "it is not a regular file" : "there is no such file")
          .hint(index_hint);
    }
    Lines lines(name);
    const std::optional<Bytes> first = lines.next();
    if (first) refuse_other_formats(*first);
    const uint64_t documents = first ? 1 + lines.count_rest() : 0;
    const Value saved = load_versioned(definition_path(name));
    co_return Survey{
        fmt::format("{}@{}.{}", status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec),
        saved.is_null() ? Map() : saved["index"], documents, lines.number()};
  }

  Task<uint64_t> count() override { co_return Lines(name).count_rest(); }

  std::unique_ptr<Pages> read(Slice slice, size_t largest_page, const IdMaker& ids) override {
    if (!lines_ || lines_->number() > slice.from) lines_.emplace(name);
    while (lines_->next(slice.from)) {
    }
    return std::make_unique<LinePages>(*lines_, slice.to.value_or(UINT64_MAX), largest_page, ids);
  }

 private:
  std::optional<Lines> lines_;
};

// The file gets its name only when it is whole.
class FileTarget final : public Target {
 public:
  explicit FileTarget(const std::string& path) : partial_(files::absolute(path) + ".partial") {
    name = files::absolute(path);
  }

  Task<std::string> identity() override {
    if (status_of(name))
      throw Error(Code::bad_config, "the file exists").hint("remove it, or choose another name");
    if (!status_of(std::string(files::parent(name))))
      throw Error(Code::bad_config, "there is no such folder").hint(index_hint);
    const auto status = status_of(partial_);
    co_return status ? std::to_string(status->st_ino) : "";
  }

  Task<> create(Value definition) override {
    open();
    if (!definition.is_null()) save_versioned(definition_path(name), Map{{"index", definition}});
    return {};
  }

  Task<std::vector<Error>> write(std::vector<Hit> hits) override {
    std::string text;
    for (const Hit& hit : hits) {
      json::write_string(text += "{\"_index\":", hit.index);
      json::write_string(text += ",\"_id\":", hit.id);
      if (!hit.routing.empty()) json::write_string(text += ",\"_routing\":", hit.routing);
      append_on_one_line(text += ",\"_source\":", hit.source);
      text += "}\n";
    }
    files::write_all(open(), text, partial_);
    co_return std::vector<Error>();
  }

  Task<uint64_t> count() override { co_return Lines(partial_).count_rest(); }

  Task<> publish() override {
    mark();
    rename_durably(partial_, name);
    return {};
  }

  bool appends() const override { return true; }
  uint64_t mark() override {
    files::sync(open(), partial_);
    return ::lseek(open(), 0, SEEK_END);
  }
  void rewind(uint64_t mark) override {
    if (::ftruncate(open(), static_cast<off_t>(mark)) != 0)
      throw os_error(errno, "cannot cut " + printable(partial_));
  }

 private:
  int open() {
    if (!file_) file_ = files::open(partial_, O_WRONLY | O_CREAT | O_APPEND);
    return file_.get();
  }

  std::string partial_;
  Descriptor file_;
};

}  // namespace

std::unique_ptr<Source> file_source(const ReindexOptions& options) {
  if (!options.query.empty())
    throw Error(Code::bad_config, "a query needs an index to read from, not a file");
  return std::make_unique<FileSource>(options.from.place);
}

std::unique_ptr<Target> file_target(const ReindexOptions& options) {
  if (!options.alias.empty())
    throw Error(Code::bad_config, "an alias needs an index to name, not a file");
  return std::make_unique<FileTarget>(options.to.place);
}

}  // namespace caravan::search

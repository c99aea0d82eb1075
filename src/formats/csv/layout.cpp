#include "formats/csv/layout.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "formats/csv/scanner.h"

namespace caravan::csv {
namespace {

constexpr size_t sample_size = size_t{32} << 10;
constexpr size_t sample_rows = 40;

// The first rows, as one delimiter cuts them.
class Sample {
 public:
  Sample(const TextWindow& window, const Dialect& dialect, std::string delimiter)
      : delimiter_(std::move(delimiter)) {
    std::string_view text = window.rest().substr(0, sample_size);
    if (!window.complete() || text.size() < window.rest().size()) {
      text = text.substr(0, text.find_last_of("\r\n"));
    }
    Scanner scanner(TextWindow(Value::text(window.share(text))), dialect, delimiter_);
    try {
      while (rows_.size() < sample_rows && scanner.next()) {
        if (!scanner.blank()) {
          rows_.push_back({scanner.fields().size(), scanner.filled()});
        } else if (!rows_.empty()) {
          rows_.back().before_gap = true;
        }
      }
    } catch (const Error&) {
      // The wrong delimiter, or the end of the sample. A real fault shows when its row is read.
    }
    // Of equally common widths, the last is the table's: titles come first.
    for (const Row& row : rows_) {
      const size_t count = std::ranges::count(rows_, row.width, &Row::width);
      if (row.width > 1 && count >= fitting_) {
        fitting_ = count;
        width_ = row.width;
      }
    }
    const auto table = std::ranges::find(rows_, width_, &Row::width);
    if (fitting_ * 2 <= static_cast<size_t>(rows_.end() - table) && width_ > 1 &&
        std::ranges::count(table, rows_.end(), 1, &Row::width) >= std::ssize(rows_) / 2) {
      fitting_ = 0;  // A single column, with a stray delimiter here and there.
    }
  }

  const std::string& delimiter() const { return delimiter_; }
  size_t width() const { return width_; }
  // How many rows have the table's width.
  size_t fitting() const { return fitting_; }

  // A title is a single cell, or a row too short to be the header that stands above a gap.
  size_t title_rows() const {
    size_t count = 0;
    for (size_t i = 0; fitting_ > 0 && i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      if (row.filled > 1 && row.width >= width_) {
        const bool is_header = row.filled == width_ || (fitting_ > 1 && row.filled * 2 > width_);
        return is_header && (fitting_ > 1 || (count > 0 && rows_[i - 1].before_gap)) ? count : 0;
      }
      if (row.before_gap || (row.filled == 1 && count == i)) count = i + 1;
    }
    return 0;
  }

 private:
  struct Row {
    size_t width;
    size_t filled;
    bool before_gap = false;
  };

  std::string delimiter_;
  std::vector<Row> rows_;
  size_t width_ = 1;
  size_t fitting_ = 0;
};

std::string take_declared_delimiter(TextWindow& window) {
  const std::string_view text = window.rest();
  if (!text.starts_with("sep=") || text.find_first_of("\r\n") != 5) return "";
  window.skip(text.substr(5).starts_with("\r\n") ? 7 : 6);
  return std::string(1, text[4]);
}

std::string find_delimiter(const TextWindow& window, const Dialect& dialect) {
  const std::string_view text = window.rest().substr(0, sample_size);
  std::optional<Sample> best;
  std::string rival;
  for (const char* delimiter : {";", "\t"}) {
    if (text.find(*delimiter) == std::string_view::npos) continue;
    if (!best) best.emplace(window, dialect, ",");
    Sample sample(window, dialect, delimiter);
    if (sample.fitting() > best->fitting()) {
      best = std::move(sample);
      rival.clear();
    } else if (sample.fitting() == best->fitting() && sample.fitting() > 1 &&
               sample.width() >= best->width()) {
      rival = delimiter;
    }
  }
  if (!rival.empty()) {
    throw error(Code::bad_message, "CSV records 1 to {} can be split at '{}' as well as at '{}'",
                best->fitting(), printable(best->delimiter()), printable(rival))
        .hint("set the delimiter option");
  }
  return best ? best->delimiter() : ",";
}

}  // namespace

Layout find_layout(TextWindow& window, const Dialect& dialect) {
  while (!window.complete() && window.rest().size() < sample_size) window.widen(1);
  Layout layout{take_declared_delimiter(window)};
  if (!dialect.delimiter.empty()) layout.delimiter = dialect.delimiter;
  if (layout.delimiter.empty()) layout.delimiter = find_delimiter(window, dialect);
  if (dialect.file_has_header()) {
    layout.title_rows = Sample(window, dialect, layout.delimiter).title_rows();
  }
  return layout;
}

}  // namespace caravan::csv

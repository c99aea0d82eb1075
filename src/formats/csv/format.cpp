#include "base/error.h"
#include "base/text.h"
#include "formats/csv/rows.h"
#include "formats/csv/writer.h"
#include "formats/formats.h"
#include "formats/lazy.h"

namespace caravan {
namespace {

using csv::Dialect;

Value list_of(const std::vector<std::string>& names) {
  return List(std::vector<Value>(names.begin(), names.end()));
}

class CsvFormat final : public DataFormat {
 public:
  CsvFormat(Dialect dialect, bool lazy)
      : dialect_(std::make_shared<Dialect>(std::move(dialect))), lazy_(lazy) {
    layout_->write_item = [dialect = dialect_](std::string& out, const Value& row) {
      csv::write_row(out, row, *dialect);
    };
    if (!dialect_->header.empty() && !dialect_->skip_header) {
      layout_->write_item(layout_->opening, list_of(dialect_->header));
    }
  }

  void marshal(Exchange& exchange) override {
    const Value& body = exchange.body;
    exchange.body = write_list(body.is_list() ? body : Value(List{body}), layout_);
  }

  void unmarshal(Exchange& exchange) override {
    csv::Rows rows(exchange.body, dialect_);
    if (dialect_->capture_header) {
      exchange.headers.set(Bytes::fixed("CamelCsvHeaderRecord"), list_of(rows.names()));
    }
    if (!lazy_) {
      exchange.body = load(rows);
      return;
    }
    exchange.body = lazy_list([text = exchange.body, dialect = dialect_] {
      return std::make_unique<csv::Rows>(text, dialect);
    });
  }

 private:
  static List load(csv::Rows& rows) {
    std::vector<Value> all;
    size_t weight = 0;
    for (Value row; rows.next(row); all.push_back(std::move(row))) {
      weight += sizeof row + row.weight();
      if (weight <= Value::max_in_memory) continue;
      throw error(Code::bad_message, "the CSV rows exceed the {} MiB that a step may load at once",
                  Value::max_in_memory >> 20)
          .hint("set lazyLoad: true, and split with streaming: true");
    }
    return List(std::move(all));
  }

  std::shared_ptr<const Dialect> dialect_;
  std::shared_ptr<ListLayout> layout_ = std::make_shared<ListLayout>();
  bool lazy_;
};

class CsvDefinition final : public FormatDefinition {
 public:
  void describe(OptionTable& table) override {
    table.add(
        "format", preset_,
        {"DEFAULT", "EXCEL", "RFC4180", "TDF", "MYSQL", "INFORMIX_UNLOAD", "INFORMIX_UNLOAD_CSV"},
        "The dialect that the other options change.");
    table.add("delimiter", delimiter_,
              "What separates fields. Unset, reading finds a comma, semicolon or tab.");
    table.add("quote", quote_.text, "The character around a field that holds a delimiter.");
    table.add("quoteDisabled", quote_.disabled, "Treats quotes as plain text.");
    table.add("quoteMode", dialect_.quoting,
              {"MINIMAL", "ALL", "ALL_NON_NULL", "NON_NUMERIC", "NONE"},
              "Which fields are written in quotes.");
    table.add("escape", escape_.text, "The character that makes the next one plain.");
    table.add("escapeDisabled", escape_.disabled, "Turns off the dialect's escape character.");
    table.add("commentMarker", comment_.text, "Skips lines that start with this character.");
    table.add("commentMarkerDisabled", comment_.disabled, "Turns off comments.");
    table.add("nullString", null_text_, "The text that stands for null.");
    table.add("nullStringDisabled", null_disabled_, "Turns off the dialect's text for null.");
    table.add("recordSeparator", record_separator_, "What ends a written row. Unset, it is CRLF.");
    table.add("recordSeparatorDisabled", separator_disabled_, "Writes nothing after a row.");
    table.add("header", dialect_.header, "The names of the columns.");
    table.add("headerDisabled", header_disabled_, "Turns off the header option.");
    table.add("skipHeaderRecord", dialect_.skip_header, "Skips the header row, or writes none.");
    table.add("captureHeaderRecord", dialect_.capture_header,
              "Puts the column names in the header CamelCsvHeaderRecord.");
    table.add("ignoreHeaderCase", dialect_.ignore_header_case, "Finds a column in any case.");
    table.add("allowMissingColumnNames", dialect_.allow_missing_names,
              "Accepts a column without a name.");
    table.add("useMaps", dialect_.use_maps, "Reads each row as a map, not a list.");
    table.add("useOrderedMaps", ordered_maps_, "The same as useMaps.");
    table.add("ignoreEmptyLines", dialect_.skip_blank_rows, "Skips rows that hold no value.");
    table.add("ignoreSurroundingSpaces", dialect_.ignore_surrounding_spaces,
              "Drops spaces around a field, outside its quotes.");
    table.add("trim", dialect_.trim, "Drops spaces around a value.");
    table.add("trailingDelimiter", dialect_.trailing_delimiter, "Each row ends with a delimiter.");
    table.add("lazyLoad", lazy_, "Reads rows as they are needed, in constant memory.");
    table.add("escapeFormulas", dialect_.escape_formulas,
              "Writes ' before text that a spreadsheet would run as a formula.");
    table.needs_java("formatRef marshallerFactoryRef recordConverterRef");
  }

  std::shared_ptr<DataFormat> build(Compiler& /*compiler*/) override {
    apply_preset();
    if (delimiter_) dialect_.delimiter = with_controls(*delimiter_);
    if (dialect_.delimiter.find_first_of("\r\n") != std::string::npos) {
      throw error(Code::bad_config, "the CSV delimiter cannot be a line break");
    }
    quote_.apply("quote", dialect_.quote);
    escape_.apply("escape", dialect_.escape);
    comment_.apply("commentMarker", dialect_.comment);
    if (dialect_.escape == dialect_.quote) dialect_.escape.reset();
    if (null_text_ || null_disabled_)
      dialect_.null_text = null_disabled_ ? std::nullopt : null_text_;
    if (record_separator_) dialect_.record_separator = with_controls(*record_separator_);
    if (separator_disabled_) dialect_.record_separator.clear();
    if (header_disabled_) dialect_.header.clear();
    dialect_.use_maps |= ordered_maps_;
    return std::make_shared<CsvFormat>(std::move(dialect_), lazy_);
  }

 private:
  enum class Preset : uint8_t { standard, excel, rfc4180, tdf, mysql, informix, informix_csv };

  struct Character {
    void apply(std::string_view option, std::optional<char>& target) const {
      if (text && text->size() != 1) {
        throw error(Code::bad_config, "the CSV option {} must be one ASCII character, not '{}'",
                    option, printable(*text));
      }
      if (text) target = text->front();
      if (disabled) target.reset();
    }

    std::optional<std::string> text;
    bool disabled = false;
  };

  // XML has no short way to write these.
  static std::string with_controls(const std::string& text) {
    return text == "\\t" ? "\t" : text == "\\n" ? "\n" : text == "\\r\\n" ? "\r\n" : text;
  }

  void apply_preset() {
    if (preset_ == Preset::excel) dialect_.allow_missing_names = true;
    if (preset_ == Preset::tdf) dialect_.ignore_surrounding_spaces = true;
    if (preset_ == Preset::tdf || preset_ == Preset::mysql) dialect_.delimiter = "\t";
    if (preset_ == Preset::informix) dialect_.delimiter = "|";
    if (preset_ == Preset::informix || preset_ == Preset::mysql) dialect_.escape = '\\';
    if (preset_ >= Preset::mysql) dialect_.record_separator = "\n";
    if (preset_ == Preset::mysql) {
      dialect_.quote.reset();
      dialect_.null_text = "\\N";
    }
  }

  Dialect dialect_;
  Preset preset_ = Preset::standard;
  Character quote_;
  Character escape_;
  Character comment_;
  std::optional<std::string> delimiter_;
  std::optional<std::string> null_text_;
  std::optional<std::string> record_separator_;
  bool null_disabled_ = false;
  bool separator_disabled_ = false;
  bool header_disabled_ = false;
  bool ordered_maps_ = false;
  bool lazy_ = false;
};

}  // namespace

void add_csv_format(Catalog& catalog) {
  catalog.formats.add<CsvDefinition>("csv", "Tables, as lists of lists or of maps.");
}

}  // namespace caravan

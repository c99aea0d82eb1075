#include "components/stream/stream.h"

#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"
#include "components/file/file_options.h"
#include "engine/catalog.h"
#include "io/files.h"

namespace caravan {
namespace {

struct StreamEndpoint final : EndpointDefinition, StreamOptions {
  void describe(OptionTable& table) override {
    table
        .add("kind", kind, {"in", "out", "err", "file"},
             "Standard input, output or error, or a file.")
        .required()
        .shorthand();
    table.add("fileName", file_name, "The file, for stream:file.");
    table.add("encoding", charset, "The charset, if not UTF-8.");
    table.add("appendNewLine", appends_newline, "End each body with a line break.").producer_only();
    table.add("readLine", reads_lines, "Send each line; if false, all the input as one message.")
        .consumer_only();
    table.add("groupLines", group_lines, "Send lists of this many lines.")
        .at_least(0)
        .consumer_only();
    table.add("promptMessage", prompt, "Shown before each line is read from a terminal.")
        .consumer_only();
    table.add("scanStream", follows, "At the end of the file, wait for more, as tail -f does.")
        .consumer_only();
    table.add("scanStreamDelay", follow_delay, "How often to look for more.")
        .at_least(0)
        .consumer_only();
    table.ignore("promptDelay initialPromptDelay autoCloseCount closeOnDone");
  }

  void check() const {
    if ((kind == Kind::file) == file_name.empty())
      throw Error(Code::bad_config, "stream:file and fileName go together");
    if (!charset.empty() && !is_charset(charset))
      throw error(Code::bad_config, "there is no charset '{}'", printable(charset));
  }

  StepPtr producer(Compiler& compiler) override {
    check();
    if (kind == Kind::in) return nullptr;
    if (kind != Kind::file) return stream_producer(compiler, *this);
    return file_producer(compiler, {.folder = files::normal(files::parent(file_name)),
                                    .file_name = std::string(files::base_name(file_name)),
                                    .charset = charset,
                                    .exists = FileExists::append,
                                    .append_chars = appends_newline ? "\n" : ""});
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    check();
    return kind == Kind::in || kind == Kind::file ? stream_consumer(compiler, *this) : nullptr;
  }
};

}  // namespace

void add_stream_component(Catalog& catalog) {
  catalog.components.add<StreamEndpoint>(
      "stream", "Reads or writes lines: standard input and output, or a file.");
}

}  // namespace caravan

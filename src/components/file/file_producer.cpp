#include "base/charset.h"
#include "base/error.h"
#include "components/file/file_options.h"
#include "components/file/folder_writer.h"
#include "engine/plan.h"
#include "io/files.h"

namespace caravan {
namespace {

std::string unescape(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at) {
    const size_t known = std::string_view("nrt").find(text[at + 1]);
    if (known != std::string_view::npos) text.replace(at, 2, 1, "\n\r\t"[known]);
  }
  return text;
}

class FileProducer final : public Step {
 public:
  FileProducer(Compiler& compiler, const FileOptions& options)
      : options_(options),
        suffix_(unescape(options.append_chars)),
        moved_(move_rule(compiler, options.move_existing, options.folder)) {
    if (options.exists == FileExists::move && !moved_)
      throw Error(Code::bad_config, "fileExist=Move needs moveExisting");
    if (!options.permissions.empty()) {
      if (options.permissions.size() > 4 ||
          options.permissions.find_first_not_of("01234567") != std::string::npos) {
        throw Error(Code::bad_config, "chmod must be octal, such as 640");
      }
      mode_ = std::stoi(options.permissions, nullptr, 8);
    }
    const bool computed =
        options.file_name.empty() || options.file_name.find('$') != std::string::npos;
    if (computed && !options.file_name.empty()) name_ = compiler.simple(options.file_name);
    if (!computed) fixed_path_ = path_of(options.file_name);

    const std::string folder = files::absolute(options.folder);
    writer_ = compiler.shared<FolderWriter>(
        folder, [&] { return std::make_shared<FolderWriter>(compiler.runtime()); });
    writer_->has_computed_names = writer_->has_computed_names || computed;
    compiler.after_load([plan = &compiler.plan(), writer = writer_, folder, path = fixed_path_] {
      if (!plan->uses.empty())
        plan->uses = {"file:" + (writer->has_computed_names ? folder : files::absolute(path))};
    });
  }

  Task<> process(Exchange& exchange) override {
    std::string computed;
    const std::string& path = choose_path(exchange, computed);
    if (exchange.body.is_null() && !options_.allows_null) {
      throw error(Code::bad_message, "Cannot write null body to file: {}", printable(path))
          .as("org.apache.camel.component.file.GenericFileOperationFailedException");
    }
    const Value content =
        options_.charset.empty() ? exchange.body : recode(exchange.body, "UTF-8", options_.charset);
    const bool streams = content.stream() != nullptr;
    const Bytes bytes = streams ? Bytes() : content.to_bytes();
    const std::string moved = moved_ ? moved_path(exchange, path) : "";

    const bool joins = options_.exists == FileExists::append && !streams;
    const Ack* share = joins && writer_->is_proven(path) ? exchange.progress.writes : nullptr;
    FileWrite& write = writer_->write_for(path, joins, share == nullptr);
    if (write.path.empty()) {
      write.path = path;
      write.exists = options_.exists;
      write.moved_path = moved;
      write.makes_folders = options_.makes_folders;
      write.mode = mode_;
      if (streams) write.stream = content;
    }
    if (!options_.done_file_name.empty())
      write.done_path = done_path(options_.done_file_name, path);
    write.bytes.append(bytes.view()).append(suffix_);

    if (share == nullptr) return await_write(exchange, write.waiting.emplace_back().task(), path);
    if (write.acks.empty() || !write.acks.back().same_source(*share))
      write.acks.push_back(share->share());
    return writer_->account(bytes.size() + suffix_.size());
  }

  bool ends_with_write() const override { return true; }

 private:
  static Task<> await_write(Exchange& exchange, Task<> written, Value path) {
    co_await written;
    exchange.headers.set(Bytes::fixed("CamelFileNameProduced"), std::move(path));
    exchange.headers.erase(overrule_header);
  }

  std::string path_of(std::string_view name) const {
    return files::join(options_.folder, confined(options_.flattens ? files::base_name(name) : name,
                                                 options_.folder));
  }

  // A header's text is a name as it stands, never an expression.
  const std::string& choose_path(const Exchange& exchange, std::string& computed) const {
    Value name = exchange.headers[overrule_header];
    if (name.is_null() && !fixed_path_.empty()) return fixed_path_;
    if (name.is_null())
      name = name_ ? name_->evaluate(exchange) : exchange.headers["CamelFileName"];
    return computed = path_of(name.is_null() ? exchange.id() : name.to_string());
  }

  std::string moved_path(const Exchange& exchange, const std::string& path) const {
    Exchange existing = exchange;
    describe_file(existing.headers, options_.folder,
                  options_.folder == "." ? path : path.substr(options_.folder.size() + 1));
    return moved_->evaluate(existing).to_string();
  }

  static constexpr std::string_view overrule_header = "CamelOverruleFileName";

  FileOptions options_;
  std::string suffix_;
  ExpressionPtr moved_;
  ExpressionPtr name_;
  std::string fixed_path_;
  int mode_ = -1;
  std::shared_ptr<FolderWriter> writer_;
};

}  // namespace

StepPtr file_producer(Compiler& compiler, const FileOptions& options) {
  return std::make_shared<FileProducer>(compiler, options);
}

}  // namespace caravan

#include "base/charset.h"

#include <iconv.h>

#include <cerrno>

#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter open_converter(const std::string& from, const std::string& to) {
  iconv_t opened = iconv_open(to.c_str(), from.c_str());
  return {reinterpret_cast<intptr_t>(opened) == -1 ? nullptr : opened, iconv_close};
}

struct Recoding {
  Value source;
  std::string from;
  std::string to;
};

class RecodingReader final : public Reader {
 public:
  explicit RecodingReader(const Recoding& recoding)
      : recoding_(recoding),
        source_(recoding.source.read()),
        converter_(open_converter(recoding.from, recoding.to)) {
    if (!converter_) throw fault("the charset is unknown");
  }

  Bytes next() override {
    std::string out;
    while (out.empty()) {
      const Bytes piece = source_->next();
      if (piece.empty() && unfinished_.empty()) break;
      if (piece.empty()) throw fault("it ends within a character");
      unfinished_ += piece.view();
      out.resize(4 * unfinished_.size() + 16);
      char* in_at = unfinished_.data();
      char* out_at = out.data();
      size_t in_left = unfinished_.size();
      size_t out_left = out.size();
      const size_t result = iconv(converter_.get(), &in_at, &in_left, &out_at, &out_left);
      offset_ += unfinished_.size() - in_left;
      if (result == static_cast<size_t>(-1) && errno != EINVAL) {
        throw fault(fmt::format("the character at byte {} does not convert", offset_));
      }
      unfinished_.erase(0, unfinished_.size() - in_left);
      out.resize(out.size() - out_left);
    }
    return Bytes(std::move(out));
  }

 private:
  Error fault(std::string_view problem) const {
    return error(Code::bad_message, "cannot convert text from {} to {}: {}",
                 printable(recoding_.from), printable(recoding_.to), problem)
        .as("java.nio.charset.CharacterCodingException");
  }

  Recoding recoding_;
  std::unique_ptr<Reader> source_;
  Converter converter_;
  std::string unfinished_;
  uint64_t offset_ = 0;
};

struct RecodedStream final : Stream {
  std::unique_ptr<Reader> open() const override {
    return std::make_unique<RecodingReader>(recoding);
  }
  Recoding recoding;
};

}  // namespace

bool is_charset(const std::string& name) { return open_converter(name, "UTF-8") != nullptr; }

Value recode(const Value& value, const std::string& from, const std::string& to) {
  if (equals_ignoring_case(from, to)) return value;
  auto stream = std::make_shared<RecodedStream>();
  stream->recoding = {value, from, to};
  Value recoded(std::shared_ptr<const Stream>(std::move(stream)));
  return value.stream() != nullptr ? recoded : Value::bytes(recoded.to_bytes());
}

}  // namespace caravan

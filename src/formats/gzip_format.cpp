#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/error.h"
#include "formats/formats.h"
#include "formats/lazy.h"

namespace caravan {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;
constexpr size_t piece_size = size_t{64} << 10;
// Output up to this size is never refused, however well it was compressed.
constexpr uint64_t harmless_size = uint64_t{64} << 20;

// Feeds one reader's bytes through zlib.
class Pump : public Reader {
 public:
  explicit Pump(const Value& source) : source_(source.read()) {}
  Pump(const Pump&) = delete;
  Pump& operator=(const Pump&) = delete;

  Bytes next() final {
    char* data = nullptr;
    const Bytes buffer = Bytes::allocate(piece_size, data);
    zlib_.next_out = reinterpret_cast<Bytef*>(data);
    zlib_.avail_out = piece_size;
    while (!finished_ && zlib_.avail_out > 0) {
      if (zlib_.avail_in == 0) refill();
      finished_ = !work();
    }
    return buffer.slice(0, piece_size - zlib_.avail_out);
  }

 protected:
  // False once the output is complete. There is no input only at its end.
  virtual bool work() = 0;

  z_stream zlib_{};

 private:
  void refill() {
    if (waiting_.empty()) waiting_ = source_->next();
    input_ = waiting_.slice(0, piece_size);
    waiting_ = waiting_.slice(input_.size());
    zlib_.next_in = reinterpret_cast<const Bytef*>(input_.data());
    zlib_.avail_in = input_.size();
  }

  std::unique_ptr<Reader> source_;
  Bytes input_;
  Bytes waiting_;
  bool finished_ = false;
};

class Deflater final : public Pump {
 public:
  explicit Deflater(const Value& source) : Pump(source) {
    if (deflateInit2(&zlib_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Deflater() override { deflateEnd(&zlib_); }

 private:
  bool work() override {
    return deflate(&zlib_, zlib_.avail_in == 0 ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_END;
  }
};

// Reads all members of a file, as gunzip does.
class Inflater final : public Pump {
 public:
  Inflater(const Value& source, uint64_t max_expansion)
      : Pump(source), max_expansion_(max_expansion) {
    if (inflateInit2(&zlib_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&zlib_); }

 private:
  bool work() override {
    if (member_ended_) {
      if (zlib_.avail_in == 0) return false;
      earlier_in_ += zlib_.total_in;
      earlier_out_ += zlib_.total_out;
      inflateReset(&zlib_);
    }
    const int result = inflate(&zlib_, Z_NO_FLUSH);
    member_ended_ = result == Z_STREAM_END;
    const uint64_t in = earlier_in_ + zlib_.total_in;
    const uint64_t out = earlier_out_ + zlib_.total_out;
    if (result != Z_OK && !member_ended_) {
      throw error(Code::bad_message, "bad gzip data at byte {}: {}", in,
                  zlib_.msg != nullptr ? zlib_.msg : "it ends too early")
          .as("java.io.IOException");
    }
    if (out > harmless_size && out / max_expansion_ > in) {
      throw error(Code::bad_message, "the gzip data expands to over {} times its size",
                  max_expansion_)
          .hint("if the data is trusted, raise maxExpansion")
          .as("java.io.IOException");
    }
    return true;
  }

  uint64_t max_expansion_;
  uint64_t earlier_in_ = 0;
  uint64_t earlier_out_ = 0;
  bool member_ended_ = false;
};

class GzipFormat final : public DataFormat {
 public:
  explicit GzipFormat(int max_expansion) : max_expansion_(max_expansion) {}

  void marshal(Exchange& exchange) override {
    exchange.body = lazy_bytes([body = exchange.body] { return std::make_unique<Deflater>(body); });
  }
  void unmarshal(Exchange& exchange) override {
    exchange.body = lazy_bytes([body = exchange.body, most = max_expansion_] {
      return std::make_unique<Inflater>(body, most);
    });
  }

 private:
  int max_expansion_;
};

class GzipDefinition final : public FormatDefinition {
 public:
  void describe(OptionTable& table) override {
    table
        .add("maxExpansion", max_expansion_,
             "Refuses data that grows past 64 MiB and past this many times its own size.")
        .at_least(1);
  }
  std::shared_ptr<DataFormat> build(Compiler& /*compiler*/) override {
    return std::make_shared<GzipFormat>(max_expansion_);
  }

 private:
  int max_expansion_ = 500;
};

}  // namespace

void add_gzip_format(Catalog& catalog) {
  catalog.formats.add<GzipDefinition>("gzipDeflater", "gzip compression. Large bodies stream.");
}

}  // namespace caravan

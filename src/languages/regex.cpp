#include "languages/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

constexpr uint32_t max_steps = 10'000'000;
constexpr uint32_t max_groups = 256;
constexpr size_t max_stack = size_t{8} << 20;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// What a match writes to, so each thread has its own.
struct Scratch {
  Scratch() {
    pcre2_set_match_limit(context.get(), max_steps);
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
  }
  static Scratch& get() {
    thread_local Scratch scratch;
    return scratch;
  }

  Owned<pcre2_match_data> data{pcre2_match_data_create(max_groups, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  Owned<pcre2_jit_stack> stack{pcre2_jit_stack_create(size_t{32} << 10, max_stack, nullptr),
                               pcre2_jit_stack_free};
};

PCRE2_SPTR units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data() != nullptr ? text.data() : "");
}

std::string explain(int code) {
  PCRE2_UCHAR text[200];
  pcre2_get_error_message(code, text, sizeof text);
  return reinterpret_cast<const char*>(text);
}

Owned<pcre2_code> compile(std::string_view pattern, uint32_t options) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  // ALT_BSUX reads \uXXXX, as Java does.
  options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C |
             (pattern.find("\\u") != std::string_view::npos ? PCRE2_ALT_BSUX : 0);
  int fault = 0;
  size_t offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(units(pattern), pattern.size(), options, &fault, &offset, context.get()),
      pcre2_code_free);
  if (!code) {
    throw error(Code::bad_config, "bad regular expression '{}' at column {}: {}",
                printable(pattern), offset + 1, explain(fault))
        .as("java.util.regex.PatternSyntaxException");
  }
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);  // If this fails, matching is only slower.
  return code;
}

std::string from_java_replacement(std::string_view replacement) {
  std::string out;
  for (size_t i = 0; i < replacement.size(); ++i) {
    if (replacement[i] == '\\' && i + 1 < replacement.size() && replacement[++i] == '$') out += '$';
    out += replacement[i];
  }
  return out;
}

}  // namespace

struct Regex::Compiled {
  Error failure(int code, std::string_view text) const {
    return error(Code::bad_message, "the regular expression '{}' gave up on '{}': {}",
                 printable(pattern), printable(text, 40), explain(code));
  }

  std::optional<std::string_view> find(const pcre2_code* code, std::string_view text,
                                       size_t from) const {
    const Scratch& scratch = Scratch::get();
    const int result = pcre2_match(code, units(text), text.size(), from, 0, scratch.data.get(),
                                   scratch.context.get());
    if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (result < 0) throw failure(result, text);
    const size_t* ends = pcre2_get_ovector_pointer(scratch.data.get());
    return text.substr(ends[0], ends[1] - ends[0]);
  }

  std::string replace(std::string_view text, std::string_view java_replacement,
                      uint32_t options) const {
    const std::string replacement = from_java_replacement(java_replacement);
    const Scratch& scratch = Scratch::get();
    options |= PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
    std::string out;
    for (size_t size = text.size() + 64;;) {
      out.resize(size);
      const int result =
          pcre2_substitute(anywhere.get(), units(text), text.size(), 0, options, scratch.data.get(),
                           scratch.context.get(), units(replacement), replacement.size(),
                           reinterpret_cast<PCRE2_UCHAR*>(out.data()), &size);
      if (result == PCRE2_ERROR_NOMEMORY && size > out.size()) continue;
      if (result < 0) throw failure(result, text);
      out.resize(size);
      return out;
    }
  }

  std::string pattern;
  Owned<pcre2_code> anywhere;
  Owned<pcre2_code> whole;  // The JIT can anchor a pattern only when it is compiled.
};

Regex::Regex(std::string_view pattern, Case letter_case) {
  const uint32_t options = letter_case == Case::ignored ? PCRE2_CASELESS : 0;
  compiled_ = std::make_shared<Compiled>(
      Compiled{std::string(pattern), compile(pattern, options),
               compile(pattern, options | PCRE2_ANCHORED | PCRE2_ENDANCHORED)});
}

bool Regex::matches(std::string_view text) const {
  const auto match = compiled_->find(compiled_->whole.get(), text, 0);
  return match && match->size() == text.size();
}

std::optional<std::string_view> Regex::search(std::string_view text, size_t from) const {
  if (from > text.size()) return std::nullopt;
  return compiled_->find(compiled_->anywhere.get(), text, from);
}

std::vector<std::string_view> Regex::split(std::string_view text, int64_t limit) const {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t from = 0; limit <= 0 || std::ssize(parts) + 1 < limit;) {
    const auto match = search(text, from);
    if (!match) break;
    const size_t at = match->data() - text.data();
    if (at + match->size() > 0) parts.push_back(text.substr(start, at - start));
    start = at + match->size();
    from = start + (match->empty() ? 1 : 0);
    while (from < text.size() && (text[from] & 0xC0) == 0x80 && match->empty()) ++from;
  }
  parts.push_back(text.substr(start));
  while (limit == 0 && start > 0 && !parts.empty() && parts.back().empty()) parts.pop_back();
  return parts;
}

std::string Regex::replace_all(std::string_view text, std::string_view replacement) const {
  return compiled_->replace(text, replacement, PCRE2_SUBSTITUTE_GLOBAL);
}

std::string Regex::replace_first(std::string_view text, std::string_view replacement) const {
  return compiled_->replace(text, replacement, 0);
}

}  // namespace caravan

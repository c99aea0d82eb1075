#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "languages/simple/term.h"

namespace caravan {
class Compiler;
}

namespace caravan::simple {

// A number, true, false or null.
std::optional<Value> keyword_value(std::string_view word);

// Compiles one Simple text, and throws at its first fault. A nested function becomes a term of its
// own, so what a message holds is never read as Simple.
class Parser {
 public:
  // `source` must outlive the parser. Every view that is passed in lies within it.
  Parser(Compiler& compiler, std::string_view source) : compiler_(compiler), source_(source) {}

  TermPtr expression() { return whole(&Parser::text); }
  TermPtr predicate() { return whole(&Parser::test); }

  // Text with functions in it.
  TermPtr text(std::string_view source);
  // Values compared, and joined by && and ||.
  TermPtr test(std::string_view source);
  // Text, without the spaces and quotes around it.
  TermPtr argument(std::string_view source);
  // `term`, followed by the OGNL in `path`.
  TermPtr follow(TermPtr term, std::string_view path);
  // Removes the function, quotes or brackets that `rest` starts with, and returns their content.
  std::string_view take_group(std::string_view& rest) const;
  // A function that the init block defines, or null.
  TermPtr macro(std::string_view name) const;

  Compiler& compiler() const { return compiler_; }
  Error fault(std::string_view at, std::string_view problem) const;
  // Reports `what`, and returns a stand-in.
  TermPtr java_only(std::string_view at, std::string_view what, std::string hint = "") const;

 private:
  using Rule = TermPtr (Parser::*)(std::string_view);

  TermPtr whole(Rule rule);
  TermPtr definition(std::string_view line);
  TermPtr function(std::string_view source);
  // Each of these removes what it reads from `rest`.
  TermPtr take_dollar(std::string_view& rest);
  TermPtr take_primary(std::string_view& rest);
  TermPtr take_suffixes(TermPtr term, std::string_view& rest);
  TermPtr take_value(std::string_view& rest);
  TermPtr take_comparison(std::string_view& rest);
  void count_operator(std::string_view at);

  Compiler& compiler_;
  std::string_view source_;
  std::map<std::string_view, TermPtr> locals_;
  std::map<std::string_view, TermPtr> macros_;
  int depth_ = 0;  // Of functions. Within one, `header.a` may stand for `${header.a}`.
  int operators_ = 0;
  int chains_ = 0;
};

}  // namespace caravan::simple

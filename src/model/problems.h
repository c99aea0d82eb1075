#pragma once

#include <vector>

#include "caravan/problem.h"

namespace caravan {

// Collects what is wrong with a set of routes, so that one pass reports it all.
class Problems {
 public:
  // The same text at the same place is kept once.
  void add(Problem::Kind kind, const Error& error);
  void error(const Error& error) { add(Problem::Kind::error, error); }
  void warn(const Error& error) { add(Problem::Kind::warning, error); }

  // How many prevent the routes from running.
  size_t fatal_count() const;
  // By file and line.
  std::vector<Problem> sorted() const;
  // Throws one Error that lists them, if any prevents running.
  void throw_if_fatal() const;

 private:
  std::vector<Problem> problems_;
};

}  // namespace caravan

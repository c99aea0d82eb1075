#pragma once

#include <functional>
#include <string>

#include "caravan/context.h"
#include "caravan/route_builder.h"
#include "support/errors.h"

namespace caravan {

// One running route. A fault at load, or in a message, is thrown.
class TestRoute {
 public:
  explicit TestRoute(const std::function<void(Steps&)>& add_steps) {
    context_.registry().expression(
        "greeter", [](const Exchange& exchange) { return "hello " + exchange.body.to_string(); });
    context_.add_routes([&](RouteBuilder& routes) {
      Steps steps = routes.from("direct:in");
      add_steps(steps);
    });
    for (const Problem& problem : context_.check()) {
      if (problem.fatal()) throw Error(Code::bad_config, problem.describe());
    }
    context_.start();
  }

  Value request(const Value& body, const Map& headers = {}) {
    return context_.producer().request("direct:in", body, headers);
  }

 private:
  Context context_;
};

inline Value evaluate(const Formula& formula, const Value& body, const Map& headers = {}) {
  return TestRoute([&](Steps& steps) { steps.set_body(formula); }).request(body, headers);
}

inline bool passes(const Formula& condition, const Value& body, const Map& headers = {}) {
  TestRoute route([&](Steps& steps) { steps.filter(condition).set_body(constant("passed")); });
  return route.request(body, headers) == "passed";
}

inline Value json(const char* text) { return Value::from_json(Bytes(text)); }
inline std::string json_text(const Value& value) { return value.to_json().str(); }

// `text`, `times` over, as a stream that arrives in pieces of `size`.
inline Value in_pieces(const std::string& text, size_t size, size_t times = 1) {
  struct Pieces final : Stream, Reader {
    Pieces(Bytes text, size_t size, size_t times)
        : text(std::move(text)), size(size), left(times) {}
    std::unique_ptr<Reader> open() const override { return std::make_unique<Pieces>(*this); }
    Bytes next() override {
      if (rest.empty() && left > 0) {
        --left;
        rest = text;
      }
      Bytes piece = rest.slice(0, size);
      rest = rest.slice(piece.size());
      return piece;
    }
    Bytes text;
    Bytes rest;
    size_t size;
    size_t left;
  };
  return std::shared_ptr<const Stream>(std::make_shared<Pieces>(Bytes(text), size, times));
}

}  // namespace caravan

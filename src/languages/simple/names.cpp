#include "languages/simple/names.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/java_types.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"
#include "model/properties.h"

namespace caravan::simple {
namespace {

// Reads what follows a name.
using Root = TermPtr (*)(Parser& parser, std::string_view rest);
using Lookup = std::function<TermPtr(const TermPtr& key)>;

// Removes ".name", ".getName" or ".getName()", each also with "?.".
bool take_member(std::string_view& rest, std::string_view name) {
  std::string_view after = rest;
  if (!take(after, "?.") && !take(after, ".")) return false;
  std::string_view found = take_name(after);
  take(found, "get");
  take(after, "()");
  if (!equals_ignoring_case(found, name)) return false;
  rest = after;
  return true;
}

TermPtr failure(Parser& parser, std::string_view rest, bool caught_only) {
  int depth = 0;
  while (take_member(rest, "cause")) ++depth;
  const auto term = std::make_shared<Failure>(caught_only, depth);
  std::string (*read)(const Error&) = nullptr;
  if (take_member(rest, "message") || take_member(rest, "localizedMessage")) {
    read = [](const Error& error) { return error.message(); };
  } else if (take_member(rest, "stacktrace")) {
    read = [](const Error& error) { return error.java_class() + ": " + error.describe(); };
  } else if (take_member(rest, "class")) {
    read = [](const Error& error) { return "class " + error.java_class(); };
  } else if (rest.empty() || rest.starts_with(".toString")) {
    return parser.follow(term, rest);
  } else {
    return parser.java_only(rest, fmt::format("an exception's '{}'", printable(rest, 40)),
                            "an error has a message, a cause, a class and a stacktrace");
  }
  return parser.follow(computed([term, read](const Exchange& exchange) {
                         const Error* found = term->find(exchange);
                         return found != nullptr ? Value(read(*found)) : Value();
                       }),
                       rest);
}

// ".key", ":key" or "[key]", and any path after it.
TermPtr keyed(Parser& parser, std::string_view rest, const Lookup& lookup) {
  if (!take(rest, ":") && !take(rest, ".") && !rest.starts_with('[')) {
    throw parser.fault(rest, "expected '.' and a name");
  }
  if (rest.starts_with('[')) {
    const TermPtr key = parser.argument(parser.take_group(rest));
    return parser.follow(lookup(key), rest);
  }
  const std::string_view key = rest.substr(0, find_first_plain(rest, ".?["));
  if (key.empty()) throw parser.fault(rest, "expected a name");
  if (key.size() == rest.size()) return lookup(parser.argument(key));
  if (find_first_plain(rest, " ") != npos && find_first_plain(rest, "([") == npos) {
    return lookup(parser.argument(rest));
  }
  TermPtr inner = parser.follow(lookup(parser.text(key)), rest.substr(key.size()));
  if (find_first_plain(rest, "([?") != npos) return inner;
  // The dots may be part of the name.
  return computed([whole = lookup(parser.text(rest)), inner](const Exchange& exchange) {
    Value value = whole->evaluate(exchange);
    return value.is_null() ? inner->evaluate(exchange) : value;
  });
}

TermPtr entries(Parser& parser, std::string_view rest, Map Exchange::* map, const Lookup& lookup) {
  if (!rest.empty() && rest != ".size" && rest != ".size()") return keyed(parser, rest, lookup);
  return parser.follow(computed([map](const Exchange& exchange) { return exchange.*map; }), rest);
}

Lookup variable_lookup(Parser& parser) {
  return [&parser](const TermPtr& key) { return variable(parser.compiler(), key); };
}

TermPtr exchange_property(Parser& parser, std::string_view rest) {
  std::string_view after = rest.substr(rest.empty() ? 0 : 1);
  if (take_name(after) == caught_property) {
    take(after, "]");
    return failure(parser, after, true);
  }
  return keyed(parser, rest, property);
}

TermPtr exchange_id() {
  return computed([](const Exchange& exchange) { return exchange.id(); });
}

TermPtr from_route() {
  return computed([](const Exchange& exchange) {
    return exchange.progress.unit != nullptr ? Value(exchange.progress.unit->route) : Value();
  });
}

// The Exchange and Message objects of Java.
TermPtr exchange_member(Parser& parser, std::string_view rest) {
  if (!take_member(rest, "in")) take_member(rest, "message");
  if (take_member(rest, "body")) return parser.follow(body(), rest);
  if (take_member(rest, "exception")) return failure(parser, rest, false);
  if (take_member(rest, "fromRouteId")) return parser.follow(from_route(), rest);
  if (take_member(rest, "exchangeId") || take_member(rest, "messageId")) {
    return parser.follow(exchange_id(), rest);
  }
  if (take_member(rest, "pattern")) {
    return parser.follow(computed([](const Exchange& exchange) {
                           return exchange.pattern == Pattern::in_out ? "InOut" : "InOnly";
                         }),
                         rest);
  }
  if (take_member(rest, "headers")) return entries(parser, rest, &Exchange::headers, header);
  if (take_member(rest, "properties") || take_member(rest, "allProperties")) {
    return entries(parser, rest, &Exchange::properties, property);
  }
  const bool is_header = take_member(rest, "header");
  if (!is_header && !take_member(rest, "property")) return parser.java_only(rest, "the Exchange");
  if (!rest.starts_with('(')) return keyed(parser, rest, is_header ? header : property);
  const TermPtr key = parser.argument(parser.take_group(rest));
  return parser.follow(is_header ? header(key) : property(key), rest);
}

// Computes a constant now, and anything else for each exchange.
TermPtr mapped(const TermPtr& term, const std::function<Value(const std::string&)>& function) {
  if (const Value* known = term->constant()) return literal(function(known->to_string()));
  return computed([term, function](const Exchange& exchange) {
    return function(term->evaluate(exchange).to_string());
  });
}

TermPtr environment(Parser& parser, std::string_view name) {
  return mapped(parser.text(name), [](const std::string& written) {
    std::string upper = to_upper(written);
    std::ranges::replace(upper, '-', '_');
    const char* value = std::getenv(upper.c_str());
    if (value == nullptr) value = std::getenv(written.c_str());
    return value != nullptr ? Value(value) : Value();
  });
}

// "key" or "key:default". An unset key fails the message, since a route may test for it first.
TermPtr placeholder(Parser& parser, std::string_view source) {
  const size_t colon = find_first_plain(source, ":");
  return computed([properties = parser.compiler().properties(),
                   key = parser.text(source.substr(0, colon)),
                   otherwise = colon == npos ? nullptr : parser.text(source.substr(colon + 1))](
                      const Exchange& exchange) {
    const std::string name = key->evaluate(exchange).to_string();
    if (const auto value = properties.find(name)) return Value(properties.resolve(*value));
    if (otherwise) return otherwise->evaluate(exchange);
    throw error(Code::bad_message, "the property '{}' is not set", printable(name))
        .as("java.lang.IllegalArgumentException");
  });
}

TermPtr has_placeholder(Parser& parser, std::string_view key) {
  const bool negated = take(key, "!");
  return mapped(parser.text(key),
                [properties = parser.compiler().properties(), negated](const std::string& name) {
                  return properties.find(name).has_value() != negated;
                });
}

// Java's system properties are set as Caravan's own are.
TermPtr system_property(Parser& parser, std::string_view key) {
  return mapped(parser.text(key),
                [properties = parser.compiler().properties()](const std::string& name) -> Value {
                  if (const auto value = properties.find(name)) return *value;
                  if (name == "line.separator") return "\n";
                  return name == "file.separator" ? "/" : Value();
                });
}

TermPtr bean_call(Parser& parser, std::string_view source) {
  const size_t open = source.find('(');
  if (source.starts_with("type:") || (open != npos && source.substr(open) != "()")) {
    return parser.java_only(source, "static methods and arguments to beans",
                            "register an expression that reads what it needs from the exchange");
  }
  return bean(parser.compiler(), source);
}

TermPtr context_name(Parser& parser) {
  return literal(parser.compiler().properties().find("camel.main.name").value_or("camel-1"));
}

Value summary(const Exchange& exchange) {
  return fmt::format("Exchange[\n\t{:20}{}\n\t{:20}{}\n\t{:20}{}\n]", "Id", exchange.id(),
                     "Headers", Value(exchange.headers).to_string(), "Body",
                     exchange.body.to_string());
}

TermPtr host_name() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return literal(std::string_view(name));
}

using P = Parser&;
using Rest = std::string_view;

template <Root root>
TermPtr separated(Parser& parser, std::string_view rest) {
  if (rest.size() > 1 && (take(rest, ".") || take(rest, ":"))) return root(parser, rest);
  throw parser.fault(rest, "expected ':' and a name");
}

struct Name {
  std::string_view name;
  Root root;
};

// clang-format off
constexpr Name names[] = {
    {"body", [](P p, Rest r) { return p.follow(body(), r); }},
    {"header", [](P p, Rest r) { return keyed(p, r, header); }},
    {"headers", [](P p, Rest r) { return entries(p, r, &Exchange::headers, header); }},
    {"exchangeProperty", exchange_property},
    {"variable", [](P p, Rest r) { return keyed(p, r, variable_lookup(p)); }},
    {"variables", [](P p, Rest r) {
       return entries(p, r, &Exchange::variables, variable_lookup(p)); }},
    {"exception", [](P p, Rest r) { return failure(p, r, false); }},
    {"exchange", exchange_member},
    {"exchangeId", [](P p, Rest r) { return p.follow(exchange_id(), r); }},
    {"id", [](P p, Rest r) { return p.follow(exchange_id(), r); }},
    {"routeId", [](P p, Rest r) { return p.follow(literal(p.compiler().route_id()), r); }},
    {"fromRouteId", [](P p, Rest r) { return p.follow(from_route(), r); }},
    {"stepId", [](P p, Rest r) { return p.follow(property(literal("CamelStepId")), r); }},
    {"camelId", [](P p, Rest r) { return p.follow(context_name(p), r); }},
    {"camelContext", [](P p, Rest r) {
       return take_member(r, "name") ? p.follow(context_name(p), r)
                                     : p.java_only(r, "the CamelContext"); }},
    {"originalBody", [](P p, Rest r) {
       return p.follow(computed([](const Exchange& exchange) {
         const Unit* unit = exchange.progress.unit;
         return unit != nullptr ? unit->original_body : Value(); }), r); }},
    {"messageTimestamp", [](P p, Rest r) {
       return p.follow(computed([](const Exchange& exchange) {
         const Value& time = exchange.headers["CamelMessageTimestamp"];
         return time.is_null() ? 0 : time.to_integer(); }), r); }},
    {"logExchange", [](P p, Rest r) { return p.follow(computed(summary), r); }},
    {"messageHistory", [](P p, Rest r) { return p.java_only(r, "the message history"); }},
    {"messageAs", [](P p, Rest r) { return p.java_only(r, "the Message classes"); }},
    {"null", [](P p, Rest r) { return p.follow(literal({}), r); }},
    {"hostname", [](P p, Rest r) { return p.follow(host_name(), r); }},
    {"threadId", [](P p, Rest r) {
       return p.follow(computed([](const Exchange&) { return gettid(); }), r); }},
    {"threadName", [](P p, Rest r) {
       return p.follow(computed([](const Exchange&) {
         return fmt::format("caravan-{}", gettid()); }), r); }},
    {"env", separated<environment>},
    {"sysenv", separated<environment>},
    {"sys", separated<system_property>},
    {"properties", separated<placeholder>},
    {"propertiesExist", separated<has_placeholder>},
    {"bean", separated<bean_call>},
    {"ref", separated<bean_call>},
    {"type", [](P p, Rest r) { return p.java_only(r, "classes and their constants"); }},
    {"file", separated<file_term>},
    {"date", [](P p, Rest r) {
       const bool with_zone = take(r, "-with-timezone");
       if (!take(r, ":")) throw p.fault(r, "expected ':' and a time, as in date:now");
       return date_term(p, r, with_zone); }},
};
// clang-format on

constexpr std::pair<std::string_view, std::string_view> result_prefixes[] = {
    {"int:", "int"},         {"integer:", "int"},   {"long:", "long"},
    {"boolean:", "boolean"}, {"string:", "String"},
};

}  // namespace

TermPtr converted(Parser& parser, TermPtr term, std::string_view java_class) {
  java_class = unquote(trim(java_class)).value_or(trim(java_class));
  const Conversion convert = conversion_to(java_class);
  if (!convert) return parser.java_only(java_class, fmt::format("the class {}", java_class));
  return computed([term = std::move(term), convert](const Exchange& exchange) {
    Value scratch;
    return convert(term->peek(exchange, scratch));
  });
}

TermPtr named(Parser& parser, std::string_view source) {
  const auto* prefix = std::ranges::find_if(
      result_prefixes, [&](const auto& entry) { return source.starts_with(entry.first); });
  const bool has_prefix = prefix != std::end(result_prefixes) && take(source, prefix->first);
  take(source, "in.");

  std::string_view rest = source;
  const std::string_view name = take_name(rest);
  TermPtr term;
  if (const Name* known = std::ranges::find(names, name, &Name::name); known != std::end(names)) {
    term = known->root(parser, rest);
  } else {
    const std::string_view arguments =
        rest.starts_with('(') ? parser.take_group(rest) : rest.substr(0, 0);
    if ((term = call(parser, name, arguments))) term = parser.follow(term, rest);
  }
  if (term && has_prefix) {
    return computed([term, convert = conversion_to(prefix->second)](const Exchange& exchange) {
      return convert(term->evaluate(exchange));
    });
  }
  if (term) return term;

  if (name.find("ttachment") != npos || name.starts_with("html") || name == "a2a") {
    return parser.java_only(name, fmt::format("the function '{}'", name));
  }
  std::vector<std::string> known = function_names();
  for (const Name& entry : names) known.emplace_back(entry.name);
  throw parser
      .fault(source,
             fmt::format("there is no function '{}'", printable(name.empty() ? source : name, 40)))
      .hint(name == "property"       ? "did you mean 'exchangeProperty'?"
            : trim(source) != source ? "remove the spaces inside ${...}"
                                     : suggest(name, known));
}

}  // namespace caravan::simple

// Camel's stock aggregation strategies.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "patterns/fan_out.h"

namespace caravan {
namespace {

// As in Camel, the list grows in a property and becomes the body at the end.
class Listing : public AggregationStrategy {
 public:
  void start(Exchange& first) override {
    first.properties.set(key_, List{});
    add(first, Exchange(first));
  }

  void add(Exchange& group, const Exchange& next) override {
    Value added = item(next);
    if (added.is_null()) return;
    List list = group.properties[key_].to_list();
    group.properties.set(key_, {});  // So that `list` is the only holder, and grows in place.
    list.push_back(std::move(added));
    group.properties.set(key_, std::move(list));
  }

  void finish(Exchange& group) override {
    group.body = group.properties[key_];
    group.properties.erase(key_);
  }

 private:
  virtual Value item(const Exchange& exchange) const { return exchange.body.compact(); }

  const Bytes key_ = Bytes::fixed("CamelGroupedExchange");
};

// Known by its address, so that a user's own map with these names is never taken for a message.
constexpr std::string_view listed_headers = "headers";

class ListingMessages final : public Listing {
  Value item(const Exchange& exchange) const override {
    Map message;
    message.set(Bytes::fixed(listed_headers), exchange.headers.compact());
    message.set(Bytes::fixed("body"), exchange.body.compact());
    return message;
  }
};

class Joining final : public Listing {
 public:
  Joining(std::string delimiter, ExpressionPtr pick)
      : delimiter_(std::move(delimiter)), pick_(std::move(pick)) {}

  void finish(Exchange& group) override {
    Listing::finish(group);
    std::string text;
    for (const Value& part : group.body.to_list())
      part.append_to(text.empty() ? text : text += delimiter_);
    group.body = std::move(text);
  }

 private:
  Value item(const Exchange& exchange) const override {
    return (pick_ ? pick_->evaluate(exchange) : exchange.body).compact();
  }

  std::string delimiter_;
  ExpressionPtr pick_;
};

struct Latest final : AggregationStrategy {
  void add(Exchange& group, const Exchange& next) override {
    // A branch whose error was handled ends the whole, whichever branch it was.
    const auto state = group.progress.state;
    group = next;
    if (state == detail::Progress::State::handled) group.progress.state = state;
  }
};

struct First final : AggregationStrategy {
  void add(Exchange& /*group*/, const Exchange& /*next*/) override {}
};

template <class Strategy>
struct PlainBean final : BeanDefinition {
  void describe(OptionTable& /*table*/) override {}
  std::any build(Compiler& /*compiler*/) override {
    return std::shared_ptr<AggregationStrategy>(std::make_shared<Strategy>());
  }
};

struct JoiningBean final : BeanDefinition {
  void describe(OptionTable& table) override {
    table.add("delimiter", delimiter, "What goes between the bodies.");
    table.add("pickExpression", pick,
              "An expression bean that gives each part, in place of the body.");
  }
  std::any build(Compiler& compiler) override {
    const auto picked = pick.empty() ? nullptr : compiler.bean<Expression>(pick, "an expression");
    return std::shared_ptr<AggregationStrategy>(std::make_shared<Joining>(delimiter, picked));
  }
  std::string delimiter;
  std::string pick;
};

struct OriginalBean final : BeanDefinition {
  void describe(OptionTable& table) override { table.ignore("0 propagateException"); }
  std::any build(Compiler& /*compiler*/) override {
    return std::shared_ptr<AggregationStrategy>(std::shared_ptr<void>(), &original_strategy());
  }
};

}  // namespace

void open_listed_message(Exchange& part) {
  if (!part.body.is_map() || !part.body.json().empty()) return;
  const Map message = part.body.to_map();
  if (message.empty() || message.begin()->key.data() != listed_headers.data()) return;
  part.headers.set_all(message[listed_headers].to_map());
  part.body = message["body"];
}

AggregationStrategy& latest_strategy() {
  static Latest latest;
  return latest;
}

AggregationStrategy& original_strategy() {
  static First first;
  return first;
}

void add_aggregation_strategies(Catalog& catalog) {
  auto& beans = catalog.beans;
  beans.add<PlainBean<Listing>>("GroupedBodyAggregationStrategy", "Lists the bodies.");
  beans.add<PlainBean<ListingMessages>>("GroupedMessageAggregationStrategy",
                                        "Lists maps of `headers` and `body`.");
  beans.add<PlainBean<ListingMessages>>("GroupedExchangeAggregationStrategy",
                                        "Lists maps of `headers` and `body`.");
  beans.add<JoiningBean>("StringAggregationStrategy", "Joins the bodies as text.");
  beans.add<PlainBean<Latest>>("UseLatestAggregationStrategy", "Keeps the last message.");
  beans.add<OriginalBean>("UseOriginalAggregationStrategy",
                          "Keeps the original message; in aggregate, the first.");
}

}  // namespace caravan

#include "broker/selector.h"

#include <cmath>
#include <compare>
#include <optional>

#include "base/text.h"
#include "broker/selector/node.h"
#include "caravan/error.h"

namespace caravan::broker {
namespace {

using selector::Node;
using Kind = Node::Kind;
using Type = Value::Kind;

// None is SQL's "unknown".
using Truth = std::optional<bool>;

bool is_like(std::string_view text, std::span<const int16_t> pattern) {
  const auto after_character = [&](size_t at) {
    for (++at; at < text.size() && (text[at] & 0xc0) == 0x80;) ++at;
    return at;
  };
  // On a mismatch, the last % takes one more character.
  std::optional<std::pair<size_t, size_t>> retry;
  size_t item = 0;
  for (size_t at = 0; at < text.size();) {
    const int wanted = item < pattern.size() ? pattern[item] : 256;
    ++item;
    if (wanted == selector::any_text) {
      retry = {item, at};
    } else if (wanted == selector::any_character) {
      at = after_character(at);
    } else if (wanted == static_cast<unsigned char>(text[at])) {
      ++at;
    } else if (retry) {
      item = retry->first;
      at = retry->second = after_character(retry->second);
    } else {
      return false;
    }
  }
  while (item < pattern.size() && pattern[item] == selector::any_text) ++item;
  return item == pattern.size();
}

Value calculate(Kind kind, const Value& left, const Value& right) {
  if (!left.is_number() || !right.is_number()) return {};
  if (left.kind() == Type::integer && right.kind() == Type::integer && kind <= Kind::multiply) {
    // Unsigned, so that it wraps as Java's does.
    const auto a = static_cast<uint64_t>(left.to_integer());
    const auto b = static_cast<uint64_t>(right.to_integer());
    return kind == Kind::add ? a + b : kind == Kind::subtract ? a - b : a * b;
  }
  const double a = left.to_real();
  const double b = right.to_real();
  switch (kind) {
    case Kind::add:
      return a + b;
    case Kind::subtract:
      return a - b;
    case Kind::multiply:
      return a * b;
    case Kind::divide:
      return a / b;
    default:
      return std::fmod(a, b);
  }
}

class Evaluation {
 public:
  Evaluation(const Message& message, int redeliveries, bool converts_text)
      : message_(message), redeliveries_(redeliveries), converts_text_(converts_text) {}

  Truth test(const Node& node) const {
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::logical_and:
      case Kind::logical_or: {
        const bool decisive = node.kind == Kind::logical_or;
        Truth result = !decisive;
        for (const Node& operand : operands) {
          const Truth truth = test(operand);
          if (truth == decisive) return decisive;
          if (!truth) result = std::nullopt;
        }
        return result;
      }
      case Kind::logical_not: {
        const Truth truth = test(operands[0]);
        return truth ? Truth(!*truth) : truth;
      }
      case Kind::is_null:
        return value(operands[0]).is_null();
      case Kind::equal:
      case Kind::less:
      case Kind::less_or_equal:
        return compare(node.kind, value(operands[0]), value(operands[1]));
      case Kind::between: {
        const Value subject = value(operands[0]);
        const Truth above = compare(Kind::less_or_equal, value(operands[1]), subject);
        const Truth below = compare(Kind::less_or_equal, subject, value(operands[2]));
        return above == false || below == false ? false : above && below ? Truth(true) : Truth();
      }
      case Kind::in:
      case Kind::like:
        return test_text(node, value(operands[0]));
      default: {
        const Value flag = converted(value(node), Type::boolean);
        return flag.is_null() ? Truth() : flag == Value(true);
      }
    }
  }

 private:
  static Truth test_text(const Node& node, const Value& subject) {
    if (subject.is_null()) return std::nullopt;
    if (!subject.is_text()) return false;
    if (node.kind == Kind::like) return is_like(subject.view(), node.pattern);
    for (const Node& choice : std::span(node.operands).subspan(1)) {
      if (choice.value.view() == subject.view()) return true;
    }
    return false;
  }

  Value value(const Node& node) const {
    if (node.kind == Kind::literal) return node.value;
    if (node.kind == Kind::identifier) return look_up(node.value.view());
    if (node.kind >= Kind::equal) {
      const Truth truth = test(node);
      return truth ? Value(*truth) : Value();
    }
    const Value left = converted(value(node.operands[0]), Type::real);
    if (node.kind == Kind::negate) return calculate(Kind::subtract, 0, left);
    return calculate(node.kind, left, converted(value(node.operands[1]), Type::real));
  }

  // Text as the boolean or number that it is used as, if text converts and this text does.
  Value converted(const Value& value, Type wanted) const {
    if (!converts_text_ || !value.is_text() || wanted == Type::text) return value;
    if (wanted == Type::boolean) return equals_ignoring_case(value.view(), "true");
    if (const auto whole = parse_integer(value.view())) return *whole;
    if (const auto real = parse_real(value.view())) return *real;
    return value;
  }

  Truth compare(Kind kind, const Value& first, const Value& second) const {
    if (first.is_null() || second.is_null()) return std::nullopt;
    const Value left = converted(first, second.kind());
    const Value right = converted(second, first.kind());
    auto order = std::partial_ordering::unordered;
    if (left.kind() == Type::integer && right.kind() == Type::integer) {
      order = left.to_integer() <=> right.to_integer();
    } else if (left.is_number() && right.is_number()) {
      order = left.to_real() <=> right.to_real();
    } else if (left.is_text() && right.is_text()) {
      order = left.view() <=> right.view();
    } else if (left == right) {
      order = std::partial_ordering::equivalent;
    }
    return kind == Kind::equal ? order == 0 : kind == Kind::less ? order < 0 : order <= 0;
  }

  Value look_up(std::string_view name) const {
    if (!name.starts_with("JMS")) return message_.property(name);
    const auto text = [](const std::string& field) {
      return field.empty() ? Value() : Value(field);
    };
    const auto place = [](const Destination& field) {
      return field.empty() ? Value() : Value(field.str());
    };
    if (name == "JMSDeliveryMode") return message_.persistent ? "PERSISTENT" : "NON_PERSISTENT";
    if (name == "JMSPriority") return message_.priority;
    if (name == "JMSMessageID") return text(message_.id);
    if (name == "JMSCorrelationID") return text(message_.correlation_id);
    if (name == "JMSType") return text(message_.type);
    if (name == "JMSTimestamp") return message_.timestamp;
    if (name == "JMSExpiration") return message_.expires;
    if (name == "JMSDestination") return place(message_.destination);
    if (name == "JMSReplyTo") return place(message_.reply_to);
    if (name == "JMSRedelivered") return redeliveries_ > 0;
    if (name == "JMSXDeliveryCount") return redeliveries_ + 1;
    if (name == "JMSXGroupID") return text(message_.group);
    if (name == "JMSXGroupSeq") return message_.group_sequence;
    if (name == "JMSXUserID") return text(message_.user);
    return message_.property(name);
  }

  const Message& message_;
  const int redeliveries_;
  const bool converts_text_;
};

}  // namespace

Selector::Selector(std::string_view text, bool converts_text) : converts_text_(converts_text) {
  if (!trim(text).empty()) root_ = std::make_shared<Node>(selector::parse(text));
}

bool Selector::evaluate(const Message& message, int redeliveries) const {
  try {
    return Evaluation(message, redeliveries, converts_text_).test(*root_) == true;
  } catch (const Error&) {
    return false;  // A property holds a number that no double can.
  }
}

}  // namespace caravan::broker

// xpath, and splitting XML. A message that declares entities is refused, so none is ever expanded
// or fetched.

#include "languages/xml.h"

#include <libxml/xmlreader.h>
#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "engine/plan.h"
#include "languages/language.h"

namespace caravan {
namespace {

template <auto free>
struct Freeing {
  void operator()(auto* object) const { free(object); }
};
template <class T, auto free>
using Owned = std::unique_ptr<T, Freeing<free>>;

constexpr int parse_options =
    XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_COMPACT;

const xmlChar* xml_text(const std::string& text) {
  return reinterpret_cast<const xmlChar*>(text.c_str());
}
const char* plain(const xmlChar* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

Value take_text(xmlChar* text) {
  Value value(plain(text));
  xmlFree(text);
  return value;
}

Error malformed() {
  const xmlError* last = xmlGetLastError();
  return error(Code::bad_message, "bad XML at line {}: {}", last != nullptr ? last->line : 1,
               last != nullptr ? printable(trim(last->message)) : "there is no document")
      .as("org.xml.sax.SAXException");
}

Error declares_entities() {
  return {Code::bad_message, "the XML has a DOCTYPE, which could declare entities"};
}

// The copy declares the namespaces that the element inherits.
Value outer_xml(xmlNode* node) {
  if (node->type != XML_ELEMENT_NODE) return take_text(xmlXPathCastNodeToString(node));
  const Owned<xmlNode, xmlFreeNode> copy(xmlDocCopyNode(node, node->doc, 1));
  const Owned<xmlBuffer, xmlBufferFree> buffer(xmlBufferCreate());
  xmlNodeDump(buffer.get(), node->doc, copy.get(), 0, 0);
  return plain(xmlBufferContent(buffer.get()));
}

class ElementCursor final : public Cursor {
 public:
  ElementCursor(const Value& document, std::string name)
      : source_(document.read()), name_(std::move(name)) {
    xmlResetLastError();
    reader_.reset(xmlReaderForIO(fill, nullptr, this, nullptr, nullptr, parse_options));
  }

  bool next(Value& item) override {
    for (;;) {
      const int status = std::exchange(on_element_, false) ? xmlTextReaderNext(reader_.get())
                                                           : xmlTextReaderRead(reader_.get());
      if (failure_) throw *failure_;
      if (status < 0) throw malformed();
      if (status == 0) return false;
      const int type = xmlTextReaderNodeType(reader_.get());
      if (type == XML_READER_TYPE_DOCUMENT_TYPE) throw declares_entities();
      if (type != XML_READER_TYPE_ELEMENT ||
          plain(xmlTextReaderConstLocalName(reader_.get())) != name_)
        continue;
      xmlNode* element = xmlTextReaderExpand(reader_.get());
      if (element == nullptr) throw failure_ ? *failure_ : malformed();
      item = outer_xml(element);
      unread_ = 0;
      return on_element_ = true;
    }
  }

 private:
  static int fill(void* context, char* buffer, int size) {
    constexpr size_t largest_element = size_t{64} << 20;
    auto& self = *static_cast<ElementCursor*>(context);
    try {
      if (self.piece_.empty()) self.piece_ = self.source_->next();
      if (self.unread_ > largest_element)
        throw error(Code::bad_message, "no <{}> ends within {} MiB", self.name_,
                    largest_element >> 20);
    } catch (const Error& failure) {
      self.failure_ = failure;
      return -1;
    }
    const size_t count = self.piece_.view().copy(buffer, size);
    self.piece_ = self.piece_.slice(count);
    self.unread_ += count;
    return static_cast<int>(count);
  }

  std::unique_ptr<Reader> source_;
  Bytes piece_;
  size_t unread_ = 0;
  std::string name_;
  std::optional<Error> failure_;
  bool on_element_ = false;
  Owned<xmlTextReader, xmlFreeTextReader> reader_;
};

struct Elements final : Sequence {
  std::unique_ptr<Cursor> open() const override {
    return std::make_unique<ElementCursor>(document, name);
  }
  Value document;
  std::string name;
};

class XPath final : public Expression {
 public:
  enum class Result : uint8_t { joined, parts, text };

  XPath(const std::string& text, const Nodes& namespaces, ExpressionPtr source, Result result)
      : context_(xmlXPathNewContext(nullptr)), source_(std::move(source)), result_(result) {
    context_->error = [](void*, auto*) {};
    for (const Node* space : namespaces)
      xmlXPathRegisterNs(context_.get(), xml_text(space->text_of("key")),
                         xml_text(space->text_of("value")));
    context_->flags = XML_XPATH_CHECKNS;
    compiled_.reset(xmlXPathCtxtCompile(context_.get(), xml_text(text)));
    if (!compiled_) {
      throw error(Code::bad_config, "bad XPath 1.0 at column {}, or a prefix without a namespace",
                  context_->lastError.int1 + 1);
    }
  }

  Value evaluate(const Exchange& exchange) const override {
    const Found found = find(exchange);
    xmlXPathObject* object = found.object.get();
    if (object->type == XPATH_BOOLEAN) return object->boolval != 0;
    if (object->type != XPATH_NODESET || result_ == Result::text)
      return take_text(xmlXPathCastToString(object));
    List nodes;
    for (int i = 0; i < xmlXPathNodeSetGetLength(object->nodesetval); ++i)
      nodes.push_back(outer_xml(object->nodesetval->nodeTab[i]));
    if (result_ == Result::parts) return nodes;
    std::string all;
    for (const Value& node : nodes) all += node.view();
    return all;
  }

  bool matches(const Exchange& exchange) const override {
    return xmlXPathCastToBoolean(find(exchange).object.get()) != 0;
  }

 private:
  struct Found {
    Owned<xmlDoc, xmlFreeDoc> document;
    Owned<xmlXPathObject, xmlXPathFreeObject> object;
  };

  Found find(const Exchange& exchange) const {
    const Bytes text = source_->evaluate(exchange).to_bytes();
    Found found;
    xmlResetLastError();
    found.document.reset(
        xmlReadMemory(text.data(), static_cast<int>(text.size()), nullptr, nullptr, parse_options));
    if (!found.document) throw malformed();
    if (found.document->intSubset != nullptr) throw declares_entities();
    context_->doc = found.document.get();
    context_->node = reinterpret_cast<xmlNode*>(found.document.get());
    // $name is a header, or else a property.
    xmlXPathRegisterVariableLookup(
        context_.get(),
        [](void* data, const xmlChar* name, const xmlChar*) {
          const auto& own = *static_cast<const Exchange*>(data);
          const Value& value = own.headers[plain(name)].is_null() ? own.properties[plain(name)]
                                                                  : own.headers[plain(name)];
          return xmlXPathNewString(xml_text(value.stream() != nullptr ? "" : value.to_string()));
        },
        const_cast<Exchange*>(&exchange));
    found.object.reset(xmlXPathCompiledEval(compiled_.get(), context_.get()));
    if (!found.object)
      throw Error(Code::bad_message, "the XPath calls an unknown function, or calls one wrongly");
    return found;
  }

  Owned<xmlXPathContext, xmlXPathFreeContext> context_;
  Owned<xmlXPathCompExpr, xmlXPathFreeCompExpr> compiled_;
  ExpressionPtr source_;
  Result result_;
};

class XPathLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(table,
                  "XPath 1.0. $name is a header. Without a resultType, elements come as XML.")
        .required();
    describe_result(table);
    describe_source(table);
    table.add("namespace", namespaces_,
              "Each has a prefix as `key` and its `value`. In XML, those in scope.");
    table.ignore("saxon logNamespaces threadSafety preCompile documentType");
  }
  ExpressionPtr expression(Compiler& compiler) override {
    const auto result = !result_type_.empty()             ? XPath::Result::text
                        : compiler.plan().name == "split" ? XPath::Result::parts
                                                          : XPath::Result::joined;
    return typed(compiler,
                 std::make_shared<XPath>(text(compiler), namespaces_, source(compiler), result));
  }

 private:
  Nodes namespaces_;
};

}  // namespace

ExpressionPtr xml_elements(ExpressionPtr source, std::string name) {
  std::erase_if(name, [](char c) { return c == '<' || c == '>'; });
  return expression_from([source = std::move(source),
                          name = name.substr(name.find(':') + 1)](const Exchange& exchange) {
    auto elements = std::make_shared<Elements>();
    elements->document = source->evaluate(exchange);
    elements->name = name;
    return Value(std::shared_ptr<const Sequence>(std::move(elements)));
  });
}

void add_xml_languages(Catalog& catalog) {
  xmlInitParser();
  catalog.languages.add<XPathLanguage>("xpath", "Selects from XML.");
}

}  // namespace caravan

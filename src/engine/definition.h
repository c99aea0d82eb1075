#pragma once

#include <any>
#include <memory>

#include "caravan/extension.h"
#include "engine/step.h"
#include "model/option_table.h"

// How steps, endpoints, languages, formats and beans are declared. For each use in a route the
// engine makes a fresh definition, binds the options that describe() declares, and asks it to
// build. A definition lasts only that long. Building must connect to nothing; it reports a fault
// by throwing, or with Compiler::report to go on and find more.
namespace caravan {

class Compiler;

struct Definition {
  virtual ~Definition() = default;
  virtual void describe(OptionTable& table) = 0;
};

struct StepDefinition : Definition {
  virtual StepPtr build(Compiler& compiler) = 0;
};

// Null means that the scheme cannot be used in that direction.
struct EndpointDefinition : Definition {
  virtual StepPtr producer(Compiler& /*compiler*/) { return nullptr; }
  virtual ConsumerPtr consumer(Compiler& /*compiler*/) { return nullptr; }
};

struct LanguageDefinition : Definition {
  virtual ExpressionPtr expression(Compiler& compiler) = 0;
  virtual ExpressionPtr predicate(Compiler& compiler) { return expression(compiler); }
};

struct FormatDefinition : Definition {
  virtual std::shared_ptr<DataFormat> build(Compiler& compiler) = 0;
};

// A Java class that has a native counterpart. Its options are the bean's properties; constructor
// arguments are named "0", "1" and so on, and the factory method "factoryMethod".
struct BeanDefinition : Definition {
  // A shared_ptr to the interface by which the bean is looked up.
  virtual std::any build(Compiler& compiler) = 0;
};

// A bean that configures a component. Endpoints whose scheme is the bean's name use `scheme`'s
// component, with these settings as defaults.
struct ComponentSettings {
  std::string scheme;
  Node settings;
};

}  // namespace caravan

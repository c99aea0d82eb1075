find_package(yaml-cpp REQUIRED)
find_package(LibXml2 REQUIRED)

caravan_layer(dsl caravan_components)
# The target gained its namespace in yaml-cpp 0.8.
target_link_libraries(caravan_dsl PRIVATE
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> LibXml2::LibXml2)

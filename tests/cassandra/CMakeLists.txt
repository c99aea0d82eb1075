caravan_test(cassandra caravan_clients)
# test_library.py runs these, with a server.
set_tests_properties(cassandra PROPERTIES ENVIRONMENT "GTEST_FILTER=-Live*")

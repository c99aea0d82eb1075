caravan_test(cassandra caravan_dsl)
# test_cells.py runs these, with a server.
set_tests_properties(cassandra PROPERTIES ENVIRONMENT "GTEST_FILTER=-Live*")
